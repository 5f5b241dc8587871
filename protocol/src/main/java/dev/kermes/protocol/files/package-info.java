/**
 * Reading, locking and atomically replacing data files, with errors that name the file and the cause. Nothing here
 * knows a file's format.
 *
 * <p>May use: {@code protocol}.
 */
package dev.kermes.protocol.files;
