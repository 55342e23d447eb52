// Command site builds the page into a folder, and serves a folder on localhost. Run it from the project's root.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"
)

func main() {
	var o options
	flag.StringVar(&o.out, "out", "dist", "the site's `folder`")
	flag.StringVar(&o.datasets, "datasets", "", "a `folder` with the subfolders mnist or cifar10, to bundle")
	flag.StringVar(&o.version, "version", "dev", "the release's name")
	flag.BoolVar(&o.keepJumps, "keep-jumps", false, "leave the jumps as Go wrote them, to measure what rewriting them gains")
	serve := flag.String("serve", "", "serve the folder on this `port` instead of building it; another if it is taken")
	licences := flag.String("licences", "", "print the licences of all that this `package` links, instead of building")
	flag.Parse()
	log.SetFlags(0)
	var err error
	switch {
	case *serve != "":
		err = serveFolder(o.out, *serve)
	case *licences != "":
		var text string
		text, err = licenceTexts(nil, *licences)
		fmt.Print(text)
	default:
		err = build(o)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func serveFolder(folder, port string) error {
	listener, err := net.Listen("tcp", "localhost:"+port)
	if err != nil {
		if listener, err = net.Listen("tcp", "localhost:0"); err != nil {
			return err
		}
	}
	fmt.Printf("Kernelscope is at http://%s/\n", listener.Addr())
	return (&http.Server{Handler: http.FileServer(http.Dir(folder)), ReadHeaderTimeout: time.Minute}).Serve(listener)
}
