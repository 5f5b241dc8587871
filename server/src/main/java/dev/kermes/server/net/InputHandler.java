package dev.kermes.server.net;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.nio.ByteBuffer;

/** The end of a channel's pipeline, which takes what arrives out of Netty's buffers. */
abstract class InputHandler extends ChannelInboundHandlerAdapter {
    /** The bytes last only for the call. */
    abstract void onInput(ByteBuffer bytes);

    @Override
    public final void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf received = (ByteBuf) message;
        try {
            onInput(received.internalNioBuffer(received.readerIndex(), received.readableBytes()));
        } finally {
            received.release();
        }
    }
}
