// Command empty is the least that any Go program costs to run.
package main

func main() {}
