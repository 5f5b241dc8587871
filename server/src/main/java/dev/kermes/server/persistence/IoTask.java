package dev.kermes.server.persistence;

import java.io.IOException;

interface IoTask {
    void run() throws IOException;
}
