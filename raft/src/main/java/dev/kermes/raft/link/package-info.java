/**
 * The connections between members. {@link Links} dials and accepts them, and has both sides prove the secret. A
 * {@link Link} then carries requests and replies, one at a time, on the thread that uses it.
 *
 * <p>May use: nothing.
 */
package dev.kermes.raft.link;
