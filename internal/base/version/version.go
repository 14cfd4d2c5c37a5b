// Package version names this build of glass.
package version

// Number is replaced with the tag when a release is built.
var Number = "0.1.0"
