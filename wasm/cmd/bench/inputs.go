//go:build !js

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// friedman writes Friedman's first regression problem: ten uniform inputs, of which five matter, and unit noise.
func (b *bench) friedman(rows int) string {
	rng, text := rand.New(rand.NewPCG(1, 1)), []byte("a,b,c,d,e,f,g,h,i,j,y\n")
	for range rows {
		var x [10]float64
		for j := range x {
			x[j] = rng.Float64()
			text = append(strconv.AppendFloat(text, x[j], 'f', 6, 64), ',')
		}
		y := 10*math.Sin(math.Pi*x[0]*x[1]) + 20*(x[2]-0.5)*(x[2]-0.5) + 10*x[3] + 5*x[4] + rng.NormFloat64()
		text = append(strconv.AppendFloat(text, y, 'f', 6, 64), '\n')
	}
	return b.write(fmt.Sprintf("friedman-%d.csv", rows), text)
}

// pictures writes 10,000 CIFAR-10 records whose pixels are smooth noise, with a falling spectrum as photographs have.
func (b *bench) pictures() string {
	rng, records := rand.New(rand.NewPCG(2, 2)), make([]byte, 10000*3073)
	for i := range 10000 {
		var field [32*32 + 33]float64
		for at := 33; at < len(field); at++ {
			field[at] = 0.5*field[at-1] + 0.48*field[at-32] + 12*rng.NormFloat64()
		}
		records[i*3073] = byte(i % 2)
		for at := range 3072 {
			records[i*3073+1+at] = byte(min(max(128+field[33+at%1024]+8*rng.NormFloat64(), 0), 255))
		}
	}
	return b.write("pictures.bin", records)
}

func (b *bench) write(name string, content []byte) string {
	path := filepath.Join(b.folder, name)
	check(os.WriteFile(path, content, 0o644))
	return path
}

func join(numbers []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ",")
}
