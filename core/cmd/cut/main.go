// Command cut makes the two bundled subsets of Fashion-MNIST from the folder of Debian's dataset-fashion-mnist:
//
//	go run ./core/cmd/cut /usr/share/datasets/fashion-mnist static/data
package main

import (
	"context"
	"log"
	"os"
	"path/filepath"

	"kernelscope/core/disk"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: cut FASHION-MNIST-FOLDER OUTPUT-FOLDER")
	}
	for _, subset := range []struct {
		name    string
		classes []string
		rows    int
	}{{"fashion-mnist", []string{"0", "1"}, 12000}, {"fashion-mnist-10", nil, 5000}} {
		packed, err := disk.Cut(context.Background(), os.Args[1], subset.classes, subset.rows)
		if err == nil {
			err = os.WriteFile(filepath.Join(os.Args[2], subset.name+".tar.gz"), packed, 0o644)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
