/**
 * Access control: the users, their passwords and rules, the ACL file, and the ACL command. Sessions see it through the
 * interfaces {@code Users} and {@code User}. A check goes from {@code Account} through {@code Rights} to each
 * {@code Selector}.
 *
 * <p>May use: {@code admin}, {@code command}, {@code config}, {@code keyspace}, {@code log}, {@code session},
 * {@code session.commands}.
 */
package dev.kermes.server.acl;
