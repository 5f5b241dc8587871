/**
 * What the commands of several types share, such as scanning, sampling and blocking pops, and the class that a type
 * extends to register itself.
 *
 * <p>May use: {@code command}, {@code config}, {@code dispatch}, {@code keyspace}, {@code memory}, {@code value}.
 */
package dev.kermes.server.type.common;
