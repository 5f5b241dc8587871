package dev.kermes.server.net;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollIoOps;

/**
 * Netty's epoll, but a socket stays in the set while it waits for nothing. Netty 4.2.21 takes it out and cannot put it
 * back, so a client that had stopped sending would lose the replies that did not fit in its socket.
 */
record SteadyEpoll(IoHandler epoll) implements IoHandler {
    private record Registration(IoRegistration real) implements IoRegistration {
        @Override
        public long submit(IoOps ops) {
            // Errors are always reported, and with this flag only once.
            return real.submit(ops.equals(EpollIoOps.valueOf(0)) ? EpollIoOps.EPOLLET : ops);
        }

        @Override
        @SuppressWarnings("TypeParameterUnusedInFormals") // As Netty declares it.
        public <T> T attachment() {
            return real.attachment();
        }

        @Override
        public boolean isValid() {
            return real.isValid();
        }

        @Override
        public boolean cancel() {
            return real.cancel();
        }
    }

    static IoHandlerFactory newFactory() {
        return executor -> new SteadyEpoll(EpollIoHandler.newFactory().newHandler(executor));
    }

    @Override
    public IoRegistration register(IoHandle handle) throws Exception {
        return new Registration(epoll.register(handle));
    }

    @Override
    public void initialize() {
        epoll.initialize();
    }

    @Override
    public int run(IoHandlerContext context) {
        return epoll.run(context);
    }

    @Override
    public void prepareToDestroy() {
        epoll.prepareToDestroy();
    }

    @Override
    public void destroy() {
        epoll.destroy();
    }

    @Override
    public void wakeup() {
        epoll.wakeup();
    }

    @Override
    public boolean isCompatible(Class<? extends IoHandle> type) {
        return epoll.isCompatible(type);
    }
}
