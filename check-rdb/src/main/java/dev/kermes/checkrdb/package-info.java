/**
 * kermes-check-rdb, which checks, summarises, converts and exports a snapshot. The format itself is in the protocol
 * module, and the salvage in the repair module.
 *
 * <p>May use: nothing.
 */
package dev.kermes.checkrdb;
