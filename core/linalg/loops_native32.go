// Code generated from loops_native64.go by go generate. DO NOT EDIT.

//go:build goexperiment.simd && !wasm

package linalg

import (
	"simd"
	"unsafe"
)

// The loops defined in loops.go, for whatever vectors the processor has.

type widest32 [maxVectorBytes / unsafe.Sizeof(float32(0))]float32

// An array of the widest size costs nothing, and only the processor's own width of it is touched. The race detector
// would check the whole array, so it gets that width alone.

func load32(p unsafe.Pointer, offset int) simd.Float32s {
	if checksPointers {
		return simd.LoadFloat32s(unsafe.Slice((*float32)(unsafe.Add(p, offset)), Lanes[float32]()))
	}
	return simd.LoadFloat32s((*widest32)(unsafe.Add(p, offset))[:])
}

func store32(v simd.Float32s, p unsafe.Pointer, offset int) {
	if checksPointers {
		v.Store(unsafe.Slice((*float32)(unsafe.Add(p, offset)), Lanes[float32]()))
	} else {
		v.Store((*widest32)(unsafe.Add(p, offset))[:])
	}
}

func splat32(p unsafe.Pointer, offset int) simd.Float32s {
	return simd.BroadcastFloat32s(*(*float32)(unsafe.Add(p, offset)))
}

func tile32(p *tileArgs) {
	width := simd.Float32s{}.Len() * int(unsafe.Sizeof(float32(0)))
	aCol, bRow, cRow := p.aCol, p.bRow, p.cRow
	a0, a1, a2, a3 := p.a, unsafe.Add(p.a, p.aRow), unsafe.Add(p.a, 2*p.aRow), unsafe.Add(p.a, 3*p.aRow)
	for panel := range p.panels {
		var lo0, hi0, lo1, hi1, lo2, hi2, lo3, hi3 simd.Float32s
		b := unsafe.Add(p.b, panel*p.bPanel)
		for k, i, j := p.depth, 0, 0; k > 0; k, i, j = k-1, i+aCol, j+bRow {
			lo, hi := load32(b, j), load32(b, j+width)
			a := splat32(a0, i)
			lo0, hi0 = a.MulAdd(lo, lo0), a.MulAdd(hi, hi0)
			a = splat32(a1, i)
			lo1, hi1 = a.MulAdd(lo, lo1), a.MulAdd(hi, hi1)
			a = splat32(a2, i)
			lo2, hi2 = a.MulAdd(lo, lo2), a.MulAdd(hi, hi2)
			a = splat32(a3, i)
			lo3, hi3 = a.MulAdd(lo, lo3), a.MulAdd(hi, hi3)
		}
		c, alpha := unsafe.Add(p.c, panel*p.cPanel), simd.BroadcastFloat32s(float32(p.alpha)) // not before: it would take a register
		lo0, hi0, lo1, hi1 = lo0.Mul(alpha), hi0.Mul(alpha), lo1.Mul(alpha), hi1.Mul(alpha)
		lo2, hi2, lo3, hi3 = lo2.Mul(alpha), hi2.Mul(alpha), lo3.Mul(alpha), hi3.Mul(alpha)
		if p.keep != 0 {
			lo0, hi0 = lo0.Add(load32(c, 0)), hi0.Add(load32(c, width))
			lo1, hi1 = lo1.Add(load32(c, cRow)), hi1.Add(load32(c, cRow+width))
			lo2, hi2 = lo2.Add(load32(c, 2*cRow)), hi2.Add(load32(c, 2*cRow+width))
			lo3, hi3 = lo3.Add(load32(c, 3*cRow)), hi3.Add(load32(c, 3*cRow+width))
		}
		store32(lo0, c, 0)
		store32(hi0, c, width)
		store32(lo1, c, cRow)
		store32(hi1, c, cRow+width)
		store32(lo2, c, 2*cRow)
		store32(hi2, c, 2*cRow+width)
		store32(lo3, c, 3*cRow)
		store32(hi3, c, 3*cRow+width)
	}
	leaveVectors()
}

func pass32(p *passArgs) {
	const size = int(unsafe.Sizeof(float32(0)))
	width, xCol, yCol := vectorBytes, p.xCol, p.yCol
	for group := range p.groups {
		k, x := unsafe.Add(p.k, 8*group*p.panels*width), unsafe.Add(p.xRow, 4*group*size)
		x0, x1, x2, x3 := splat32(x, 0), splat32(x, size), splat32(x, 2*size), splat32(x, 3*size)
		sums := unsafe.Add(p.rowSums, 4*group*width)
		s0, s1, s2, s3 := load32(sums, 0), load32(sums, width), load32(sums, 2*width), load32(sums, 3*width)
		for j, end := 0, 2*p.panels*width; j < end; j += width {
			at := 4*j - 3*(j&width) // a panel is two vectors wide
			x, r0, r1, r2, r3 := load32(xCol, j), load32(k, at), load32(k, at+2*width), load32(k, at+4*width), load32(k, at+6*width)
			s0, s1, s2, s3 = r0.MulAdd(x, s0), r1.MulAdd(x, s1), r2.MulAdd(x, s2), r3.MulAdd(x, s3)
			store32(r3.MulAdd(x3, r2.MulAdd(x2, r1.MulAdd(x1, r0.MulAdd(x0, load32(yCol, j))))), yCol, j)
		}
		store32(s0, sums, 0)
		store32(s1, sums, width)
		store32(s2, sums, 2*width)
		store32(s3, sums, 3*width)
	}
	leaveVectors()
}

func profile32(p *profileArgs) {
	var zero simd.Float32s
	w, table := vectorBytes, p.table
	for block := range p.blocks {
		v := unsafe.Add(p.values, 4*block*w)
		for j := 0; j < 4*w; j += w {
			t, edge := load32(v, j), load32(table, 0)
			z := edge.Sub(t).Max(zero).Sqrt().MulAdd(load32(table, w), load32(table, 3*w))
			if p.hasFar != 0 {
				z = edge.Add(t).Max(zero).Sqrt().MulAdd(load32(table, 2*w), z)
			}
			store32(z, v, j)
		}
	}
	for block := range p.blocks {
		v := unsafe.Add(p.values, 4*block*w)
		q0, q1, q2, q3 := load32(v, 0), load32(v, w), load32(v, 2*w), load32(v, 3*w)
		q0, q1, q2, q3 = q0.Mul(q0), q1.Mul(q1), q2.Mul(q2), q3.Mul(q3)
		var odd0, odd1, odd2, odd3, even0, even1, even2, even3 simd.Float32s
		for j, end := 4*w, (4+2*p.pairs)*w; j < end; j += 2 * w {
			c := load32(table, j)
			odd0, odd1, odd2, odd3 = odd0.MulAdd(q0, c), odd1.MulAdd(q1, c), odd2.MulAdd(q2, c), odd3.MulAdd(q3, c)
			c = load32(table, j+w)
			even0, even1, even2, even3 = even0.MulAdd(q0, c), even1.MulAdd(q1, c), even2.MulAdd(q2, c), even3.MulAdd(q3, c)
		}
		store32(odd0.MulAdd(load32(v, 0), even0), v, 0)
		store32(odd1.MulAdd(load32(v, w), even1), v, w)
		store32(odd2.MulAdd(load32(v, 2*w), even2), v, 2*w)
		store32(odd3.MulAdd(load32(v, 3*w), even3), v, 3*w)
	}
	leaveVectors()
}
