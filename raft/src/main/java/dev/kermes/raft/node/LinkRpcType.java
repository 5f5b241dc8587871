package dev.kermes.raft.node;

import org.apache.ratis.conf.Parameters;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.ServerFactory;

/** The name by which Ratis finds this project's transport. It makes an instance of this class by reflection. */
public final class LinkRpcType implements RpcType {
    static final String FACTORY = "kermes.factory";

    public LinkRpcType() {}

    @Override
    public String name() {
        return LinkRpcType.class.getName();
    }

    @Override
    public ServerFactory newFactory(Parameters parameters) {
        return parameters.get(FACTORY, ServerFactory.class);
    }
}
