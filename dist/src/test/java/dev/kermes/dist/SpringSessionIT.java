package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Client;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.session.Session;
import org.springframework.session.data.redis.RedisIndexedSessionRepository;
import org.springframework.session.data.redis.config.annotation.web.http.EnableRedisIndexedHttpSession;
import org.springframework.session.events.AbstractSessionEvent;
import org.springframework.session.events.SessionCreatedEvent;
import org.springframework.session.events.SessionDeletedEvent;
import org.springframework.session.events.SessionExpiredEvent;

/** Spring Session, which turns keyspace notifications into its own events. */
class SpringSessionIT {
    private final BlockingQueue<AbstractSessionEvent> events = new LinkedBlockingQueue<>();

    /** With no clean-up job to touch the keys, only the server's own expiry can end a session. */
    @Configuration(proxyBeanMethods = false)
    @EnableRedisIndexedHttpSession(cleanupCron = "-")
    static class Shop {}

    @Test
    void hearsOfSessionsThatEnd(@TempDir Path folder) throws InterruptedException {
        try (Backend backend = new Backend(folder)) {
            try (var context = new AnnotationConfigApplicationContext();
                    Client client = backend.connect()) {
                context.registerBean(
                        LettuceConnectionFactory.class,
                        () -> new LettuceConnectionFactory("127.0.0.1", backend.port()));
                context.register(Shop.class);
                context.addApplicationListener(event -> {
                    if (event instanceof AbstractSessionEvent sessionEvent) {
                        events.add(sessionEvent);
                    }
                });
                context.refresh();
                assertThat(client.call("CONFIG", "GET", "notify-keyspace-events")
                                .texts())
                        .contains("gxE");
                visit(context.getBean(RedisIndexedSessionRepository.class));
            }
            backend.assertNoErrorAndSameDataAfterACrash();
        }
    }

    private <S extends Session> void visit(FindByIndexNameSessionRepository<S> sessions) throws InterruptedException {
        S staying = logIn(sessions, "ann");
        S leaving = logIn(sessions, "bob");
        S idle = logIn(sessions, "cy");

        String renamed = staying.changeSessionId();
        sessions.save(staying);
        sessions.deleteById(leaving.getId());
        expect(SessionDeletedEvent.class, leaving);
        idle.setMaxInactiveInterval(Duration.ofSeconds(1));
        sessions.save(idle);
        assertThat(expect(SessionExpiredEvent.class, idle).<String>getAttribute("cart"))
                .isEqualTo("cy's books");

        assertThat(sessions.findById(idle.getId())).isNull();
        assertThat(sessions.findByPrincipalName("bob")).isEmpty();
        assertThat(sessions.findByPrincipalName("ann")).containsOnlyKeys(renamed);
        assertThat(sessions.findById(renamed).<String>getAttribute("cart")).isEqualTo("ann's books");
    }

    private <S extends Session> S logIn(FindByIndexNameSessionRepository<S> sessions, String user)
            throws InterruptedException {
        S session = sessions.createSession();
        session.setAttribute(FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME, user);
        session.setAttribute("cart", user + "'s books");
        sessions.save(session);
        expect(SessionCreatedEvent.class, session);
        return session;
    }

    private Session expect(Class<?> kind, Session session) throws InterruptedException {
        AbstractSessionEvent event = events.take();
        assertThat(event).isInstanceOf(kind);
        assertThat(event.getSessionId()).isEqualTo(session.getId());
        return event.getSession();
    }
}
