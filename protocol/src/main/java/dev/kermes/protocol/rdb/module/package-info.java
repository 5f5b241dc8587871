/**
 * What a module's type needs in order to read and write its values in an RDB: tagged items in, and chunks out.
 *
 * <p>May use: {@code protocol}.
 */
package dev.kermes.protocol.rdb.module;
