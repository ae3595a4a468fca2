import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.*;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.handler.codec.http.*;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;

public class Server extends SimpleChannelInboundHandler<FullHttpRequest> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
        String path = request.uri();
        byte[] body = ByteBufUtil.getBytes(request.content());
        Thread.startVirtualThread(() -> {
            Site.Answer answer = Site.answer(path, body);
            var response = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(answer.status()),
                ByteBufUtil.writeUtf8(context.alloc(), answer.text()));
            HttpUtil.setContentLength(response, response.content().readableBytes());
            context.writeAndFlush(response);
        });
    }

    /** The load ends by dropping its connections. */
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable error) {
        context.close();
    }

    public static void main(String[] arguments) throws Exception {
        SslContext tls = SslContextBuilder.forServer(Site.keys()).build();
        new ServerBootstrap()
            .group(new MultiThreadIoEventLoopGroup(EpollIoHandler.newFactory()))
            .channel(EpollServerSocketChannel.class)
            .childHandler(new ChannelInitializer<>() {
                @Override
                protected void initChannel(Channel channel) {
                    channel.pipeline().addLast(tls.newHandler(channel.alloc()), new HttpServerCodec(),
                        new HttpObjectAggregator(1 << 16), new Server());
                }
            })
            .bind("127.0.0.1", Integer.parseInt(arguments[0])).sync().channel().closeFuture().sync();
    }
}
