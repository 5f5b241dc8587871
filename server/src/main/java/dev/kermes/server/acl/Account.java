package dev.kermes.server.acl;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.session.Session;
import dev.kermes.server.session.Transaction;
import dev.kermes.server.session.User;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One user, with its present rights. */
final class Account implements User {
    private final String name;
    private final AclLog log;
    private Rights rights = Rights.blank(false);
    private boolean restricted = true;
    private boolean stores;

    Account(String name, AclLog log) {
        this.name = name;
        this.log = log;
    }

    Rights rights() {
        return rights;
    }

    void setRights(Rights rights) {
        this.rights = rights;
        restricted = rights.selectors().stream().noneMatch(Selector::allowsAll);
        stores = !restricted || rights.selectors().stream().anyMatch(Selector::allowsStoring);
    }

    /** Its name, then the rules that make it. */
    List<String> definition() {
        List<String> words = new ArrayList<>(List.of(name));
        words.addAll(rights.describe());
        return words;
    }

    /** As in ACL LIST and the ACL file. */
    String line() {
        return "user " + String.join(" ", definition());
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean isEnabled() {
        return rights.isEnabled();
    }

    @Override
    public boolean needsPassword() {
        return !rights.passwords().anyWillDo();
    }

    @Override
    public boolean isRestricted() {
        return restricted;
    }

    @Override
    public boolean mayRun(CommandSpec spec, Request request, int database) {
        return rights.check(spec, request, database) == null;
    }

    @Override
    public boolean mayRunOnAnyKey(CommandSpec spec, Request request, int database) {
        return rights.selectors().stream()
                .anyMatch(selector ->
                        selector.keys().allowAll(Patterns.READ) && selector.check(spec, request, database) == null);
    }

    @Override
    public boolean mayRead(Slice key) {
        return !restricted
                || rights.selectors().stream()
                        .anyMatch(selector -> selector.keys().allow(key, Patterns.READ));
    }

    @Override
    public Predicate<Slice> readableKeys(CommandSpec spec, Request request, int database) {
        if (!restricted) {
            return key -> true;
        }
        List<Selector> allowing = rights.selectors().stream()
                .filter(selector -> selector.check(spec, request, database) == null)
                .toList();
        return key -> allowing.stream().anyMatch(selector -> selector.keys().allow(key, Patterns.READ));
    }

    @Override
    public boolean mayStore() {
        return stores;
    }

    @Override
    public @Nullable String refusal(Session session, CommandSpec spec, Request request, Context context) {
        Transaction queue = context == Context.MULTI ? session.transaction : null;
        int database = queue == null ? session.database : queue.database;
        Denial denial = rights.check(spec, request, database);
        if (denial == null) {
            if (queue != null) {
                queue.database = Databases.after(spec, request, database);
            }
            return null;
        }
        Slice object = denial.object(spec, request);
        log.add(session, denial.reason(), context, object, name);
        return denial.reply(name, object, context);
    }
}
