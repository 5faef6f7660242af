package org.openjdk.jmh.util;

import java.io.OutputStream;

/** Drops what it is given. */
public class NullOutputStream extends OutputStream {
    @Override
    public void write(int oneByte) {}

    @Override
    public void write(byte[] bytes) {}

    @Override
    public void write(byte[] bytes, int offset, int length) {}
}
