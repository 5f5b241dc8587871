package example;

import java.time.Duration;
import java.util.Set;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.stereotype.Service;

/** A cart is a set of items, which is forgotten after half an hour. */
@Service
public class Carts {
    private final StringRedisTemplate redis;

    public Carts(StringRedisTemplate redis) {
        this.redis = redis;
    }

    public void add(String user, String item) {
        redis.opsForSet().add("cart:" + user, item);
        redis.expire("cart:" + user, Duration.ofMinutes(30));
    }

    public Set<String> items(String user) {
        return redis.opsForSet().members("cart:" + user);
    }
}
