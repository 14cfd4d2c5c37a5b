// Package nsexec prepares a new Linux network namespace from inside, and then
// executes a program in it.
//
// A multithreaded process cannot join another user namespace, so the parent starts
// its own executable there, and this package's init function takes over before
// main.
package nsexec
