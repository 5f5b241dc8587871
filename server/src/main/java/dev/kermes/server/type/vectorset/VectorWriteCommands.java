package dev.kermes.server.type.vectorset;

import static dev.kermes.server.type.vectorset.VectorSetType.VECTOR_SET;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.vectorset.VectorSetHeader;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.dispatch.Admission;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.memory.OutOfSpace;
import java.util.Objects;
import java.util.function.ObjIntConsumer;

/** Commands that change a vector set. As in Redis, they send no notifications. */
final class VectorWriteCommands {
    private final NodeMarks marks;
    private final long mostTextBytes;

    VectorWriteCommands(NodeMarks marks, long heapShare) {
        this.marks = marks;
        // A snapshot has a few copies of an element on the heap.
        mostTextBytes = Math.min(heapShare / 8, 512 << 20);
    }

    void register(Handlers handlers) {
        handlers.add("VADD", this::vadd);
        handlers.add("VREM", this::vrem);
        handlers.add("VSETATTR", this::vsetattr);
    }

    private void vadd(Args args, Keyspace keys, RespWriter reply) {
        AddRequest request = new AddRequest(args);
        Slice attributes = Objects.requireNonNullElse(request.attributes, new Slice());
        checkLength(request.name, attributes, keys);
        int number;
        try (Edit<VectorSet> edit = keys.editOrCreate(args.get(1), VECTOR_SET)) {
            VectorSet set = edit.value();
            if (edit.isNew()) {
                set.create(request.shape());
            }
            StoredVector vector = request.vectorFor(set.shape());
            number = set.find(request.name);
            if (number == VectorSet.ABSENT) {
                if (set.size() == VectorSetHeader.MAX_SIZE) {
                    throw new CommandException("ERR the vector set has the most elements that it can hold");
                }
                set.add(request.name, vector, attributes, request.breadth, marks);
            } else {
                if (request.attributes != null) {
                    set.setAttributes(request.name, number, attributes);
                }
                set.move(number, vector, request.breadth, marks);
            }
            edit.changed(Event.UNANNOUNCED);
        } catch (OutOfSpace e) {
            throw refusal();
        }
        reply.bool(number == VectorSet.ABSENT);
    }

    private void vrem(Args args, Keyspace keys, RespWriter reply) {
        change(args, keys, reply, (set, number) -> set.remove(args.get(2), number, marks));
    }

    private void vsetattr(Args args, Keyspace keys, RespWriter reply) {
        checkLength(args.get(2), args.get(3), keys);
        change(args, keys, reply, (set, number) -> set.setAttributes(args.get(2), number, args.get(3)));
    }

    /** Changes the element that follows the key, and tells whether it is there. */
    private static void change(Args args, Keyspace keys, RespWriter reply, ObjIntConsumer<VectorSet> change) {
        try (Edit<VectorSet> edit = keys.edit(args.get(1), VECTOR_SET)) {
            int number = edit == null ? VectorSet.ABSENT : edit.value().find(args.get(2));
            if (edit != null && number != VectorSet.ABSENT) {
                change.accept(edit.value(), number);
                edit.changed(Event.UNANNOUNCED);
            }
            reply.bool(number != VectorSet.ABSENT);
        } catch (OutOfSpace e) {
            throw refusal();
        }
    }

    /** The set is as it was. If the executor learnt of the failure, it would log the whole set to be safe. */
    private static CommandException refusal() {
        return new CommandException(Admission.OUT_OF_MEMORY);
    }

    private void checkLength(Slice name, Slice attributes, Keyspace keys) {
        if ((long) name.length() + attributes.length() > mostTextBytes && !keys.isReplaying()) {
            throw new CommandException(
                    "OOM an element and its attributes would be longer than the Java heap (-Xmx) allows: "
                            + mostTextBytes + " bytes");
        }
    }
}
