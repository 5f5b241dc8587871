package dev.kermes.server.sentinel;

/** What to authenticate with. Either part is empty if it is not set. */
record Login(String user, String password) {
    static final Login NONE = new Login("", "");

    Login withUser(String other) {
        return new Login(other, password);
    }

    Login withPassword(String other) {
        return new Login(user, other);
    }

    @Override
    public String toString() {
        return user;
    }
}
