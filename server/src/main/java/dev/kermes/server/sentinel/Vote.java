package dev.kermes.server.sentinel;

/** A sentinel's choice of a leader. The config file keeps only the epoch, which is enough never to vote in it again. */
record Vote(String leader, long epoch) {
    static final String NOBODY = "*";
    static final Vote NONE = new Vote(NOBODY, 0);
}
