package dev.kermes.server.type.json;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random commands on one document, beside the same changes to the JDK's collections. */
class JsonModelTest {
    /** An object, an array, or else the text of a scalar. */
    private static final class Model {
        @Nullable
        Map<String, Model> members;

        @Nullable
        List<Model> elements;

        String text = "";

        @Override
        public String toString() {
            if (members != null) {
                return members.entrySet().stream()
                        .map(member -> '"' + member.getKey() + "\":" + member.getValue())
                        .collect(Collectors.joining(",", "{", "}"));
            }
            return elements == null
                    ? text
                    : elements.stream().map(Model::toString).collect(Collectors.joining(",", "[", "]"));
        }
    }

    @TempDir
    Path folder;

    private Random random = new Random(0);

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void agreesWithTheModelAndFreesEverything(long seed) {
        random = new Random(seed);
        try (TestServer server = new TestServer("--dir", folder.toString())) {
            Client client = server.client();
            server.check("SET other x");
            String empty = client.info("used_memory_dataset");
            Model root = new Model();
            root.members = new LinkedHashMap<>(Map.of("list", array(5000, 1)));
            root.members.put("map", object(3000, 1));
            root.members.put("tree", object(6, 4));
            client.call("JSON.SET", "k", "$", root);
            for (int round = 1; round <= 3000; round++) {
                String name = List.copyOf(root.members.keySet()).get(random.nextInt(3));
                descend(client, "$." + name, Objects.requireNonNull(root.members.get(name)), round > 2000);
                if (round % 250 == 0) {
                    assertThat(client.call("JSON.GET", "k").text()).isEqualTo(root.toString());
                    server.check(round % 1000 == 0 ? "DEBUG RELOAD" : "COPY k copy\nRENAME copy k");
                }
            }
            server.check("JSON.DEL k");
            Await.until("all is freed", () -> client.info("used_memory_dataset").equals(empty));
        }
    }

    private void descend(Client client, String path, Model model, boolean shrinks) {
        Map<String, Model> members = model.members;
        List<Model> elements = model.elements;
        if (members != null && !members.isEmpty() && random.nextInt(3) == 0) {
            String name = anyName(members);
            descend(client, path + "." + name, Objects.requireNonNull(members.get(name)), shrinks);
        } else if (elements != null && !elements.isEmpty() && random.nextInt(3) == 0) {
            int index = random.nextInt(elements.size());
            descend(client, path + "[" + index + "]", elements.get(index), shrinks);
        } else if (members != null) {
            changeObject(client, path, members, shrinks);
            assertThat(client.call("JSON.OBJLEN", "k", path)).hasToString("[:" + members.size() + "]");
        } else if (elements != null) {
            changeArray(client, path, elements, shrinks);
            assertThat(client.call("JSON.ARRLEN", "k", path)).hasToString("[:" + elements.size() + "]");
        } else {
            changeScalar(client, path, model);
            assertThat(client.call("JSON.GET", "k", path).text()).isEqualTo("[" + model + "]");
        }
    }

    private void changeObject(Client client, String path, Map<String, Model> members, boolean shrinks) {
        int choice = members.isEmpty() ? 0 : random.nextInt(shrinks ? 8 : 4);
        if (choice <= 1) {
            String name = choice == 0 ? name() : anyName(members);
            members.put(name, value(2));
            assertThat(client.call("JSON.SET", "k", path + "." + name, members.get(name)))
                    .hasToString("+OK");
        } else if (choice == 2) {
            Model patch = object(random.nextInt(30), 0);
            Objects.requireNonNull(patch.members).forEach((name, value) -> {
                if (value.text.equals("null")) {
                    remove(members, name);
                } else {
                    members.put(name, value);
                }
            });
            assertThat(client.call("JSON.MERGE", "k", path, patch)).hasToString("+OK");
        } else {
            List<String> names = IntStream.rangeClosed(0, random.nextInt(12))
                    .mapToObj(any -> anyName(members))
                    .distinct()
                    .toList();
            names.stream().sorted().forEach(name -> remove(members, name));
            assertThat(client.call("JSON.DEL", "k", path + "['" + String.join("','", names) + "']"))
                    .hasToString(":" + names.size());
        }
    }

    /** The last member takes its place. */
    private static void remove(Map<String, Model> members, String name) {
        if (members.containsKey(name)) {
            List<String> order = new ArrayList<>(members.keySet());
            Collections.swap(order, order.indexOf(name), order.size() - 1);
            Map<String, Model> old = new LinkedHashMap<>(members);
            members.clear();
            order.subList(0, order.size() - 1).forEach(kept -> members.put(kept, old.get(kept)));
        }
    }

    private void changeArray(Client client, String path, List<Model> elements, boolean shrinks) {
        int size = elements.size();
        int index = random.nextInt(Math.max(size, 1));
        switch (size == 0 ? 0 : random.nextInt(shrinks ? 9 : 6)) {
            case 0, 1 -> {
                int place = random.nextBoolean() ? size : index;
                List<Model> added = Objects.requireNonNull(array(1 + random.nextInt(20), 1).elements);
                elements.addAll(place, added);
                List<Object> words = new ArrayList<>(List.of("JSON.ARRINSERT", "k", path, place));
                words.addAll(added);
                client.call(words.toArray());
            }
            case 2 -> {
                elements.set(index, value(2));
                client.call("JSON.SET", "k", path + "[" + (index - size) + "]", elements.get(index));
            }
            case 3 ->
                assertThat(client.call("JSON.ARRPOP", "k", path, index).texts())
                        .containsExactly(elements.remove(index).toString());
            case 4 -> {
                int first = Math.min(random.nextInt(shrinks ? 90 : 4), size - 1);
                int last = Math.max(first, size - 1 - random.nextInt(shrinks ? 90 : 4));
                elements.subList(last + 1, size).clear();
                elements.subList(0, first).clear();
                client.call("JSON.ARRTRIM", "k", path, first, last);
            }
            default -> {
                int end = Math.min(size, index + random.nextInt(30));
                elements.subList(index, end).clear();
                client.call("JSON.DEL", "k", path + "[" + index + ":" + end + "]");
            }
        }
    }

    private void changeScalar(Client client, String path, Model model) {
        if (model.text.startsWith("\"")) {
            String suffix = string();
            model.text = model.text.substring(0, model.text.length() - 1) + suffix.substring(1);
            client.call("JSON.STRAPPEND", "k", path, suffix);
        } else if (!model.text.equals("null")) {
            model.text = Long.toString(Long.parseLong(model.text) + 999);
            client.call("JSON.NUMINCRBY", "k", path, 999);
        }
    }

    private Model value(int depth) {
        int choice = random.nextInt(depth > 0 ? 8 : 6);
        int size = depth > 1 && random.nextInt(4) == 0 ? random.nextInt(70) : random.nextInt(4);
        if (choice >= 6) {
            return choice == 6 ? array(size, depth - 1) : object(size, depth - 1);
        }
        Model model = new Model();
        model.text = choice == 0 ? "null" : choice < 3 ? string() : "" + (random.nextInt() >> random.nextInt(32));
        return model;
    }

    private Model array(int size, int depth) {
        Model model = new Model();
        model.elements =
                IntStream.range(0, size).mapToObj(any -> value(depth)).collect(Collectors.toCollection(ArrayList::new));
        return model;
    }

    private Model object(int size, int depth) {
        Model model = new Model();
        model.members = new LinkedHashMap<>();
        for (int i = 0; i < size; i++) {
            model.members.put(name(), value(depth));
        }
        return model;
    }

    private String string() {
        return '"' + "ab\\n".repeat(random.nextInt(random.nextInt(100) == 0 ? 1 << random.nextInt(13) : 5)) + '"';
    }

    private String name() {
        return "n".repeat(random.nextInt(500) == 0 ? 700 : 1) + random.nextInt(20_000);
    }

    private String anyName(Map<String, Model> members) {
        return members.keySet().stream()
                .skip(random.nextInt(members.size()))
                .findFirst()
                .orElseThrow();
    }
}
