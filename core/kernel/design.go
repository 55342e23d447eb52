package kernel

import (
	"encoding/gob"
	"fmt"

	"gonum.org/v1/gonum/stat"

	"kernelscope/core/linalg"
)

func init() {
	gob.Register(Convolution{})
	gob.Register(Scaled{})
	gob.Register(ScaledZonal{})
}

// A Design is what is made of a family's kernel.
type Design struct {
	Patches   Patches // zero for a dense architecture
	UnitTrace bool
}

// IsDense reports whether the kernel sees whole points.
func (d Design) IsDense() bool { return d.Patches.Filter == 0 }

// Wrap gives a kernel the architecture, and leaves its trace as it comes.
func (d Design) Wrap(base Kernel) Kernel {
	if d.IsDense() {
		return base
	}
	return Convolution{Patches: d.Patches, Base: base, Gain: 1}
}

// Apply is Wrap that also brings the mean diagonal on some points to 1, if that is asked for.
func (d Design) Apply(base Kernel, points linalg.Matrix) Kernel {
	k := d.Wrap(base)
	if d.UnitTrace {
		return WithUnitTrace(k, stat.Mean(Diagonal(k, points), nil))
	}
	return k
}

// WithUnitTrace divides a kernel by its trace, and keeps what is known of its kind. A zero kernel stays as it is.
func WithUnitTrace(k Kernel, trace float64) Kernel {
	if _, isRadial := k.(Radial); isRadial || !(trace > 0) {
		return k
	}
	switch k := k.(type) {
	case Convolution:
		k.Gain /= trace
		return k
	case Formula:
		return Formula{fmt.Sprintf("(%s)/%g", k.Text, trace)}
	case Zonal:
		return ScaledZonal{Scaled{k, 1 / trace}}
	}
	return Scaled{k, 1 / trace}
}

// Scaled is a kernel times a factor.
type Scaled struct {
	Base   Kernel
	Factor float64
}

// At implements Kernel.
func (k Scaled) At(x []float64) float64 { return k.Factor * k.Base.At(x) }

// On implements Kernel.
func (k Scaled) On(points linalg.Matrix) Gram {
	base := k.Base.On(points)
	return stripGram(func(dst, rows linalg.Matrix, firstCol int) {
		base.Block(dst, rows, firstCol)
		for i := range dst.Rows {
			linalg.Scale(k.Factor, dst.Row(i))
		}
	})
}

// ScaledZonal is Scaled for a base that is Zonal.
type ScaledZonal struct{ Scaled }

func (k ScaledZonal) zonal() Zonal {
	zonal, _ := k.Base.(Zonal)
	return zonal
}

// Taylor implements Zonal.
func (k ScaledZonal) Taylor(t, step float64, order int) []float64 {
	return series(k.zonal().Taylor(t, step, order)).affine(k.Factor, 0)
}

// Powers implements Zonal.
func (k ScaledZonal) Powers() Powers { return k.zonal().Powers() }

// ExtraFlops returns roughly the work for one entry that a kernel's architecture adds to a dense one's.
func ExtraFlops(k Kernel) float64 {
	const valueFlops = 100
	if c, is := k.(Convolution); is {
		return float64(c.Pairs()) * float64(2*c.Size()+valueFlops)
	}
	return 0
}
