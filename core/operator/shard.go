package operator

import (
	"context"
	"reflect"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/work"
)

// A shardSpec tells a worker which matrix it holds a share of.
type shardSpec struct {
	Name          int64 // by which later passes ask for it
	Kernel        kernel.Kernel
	X             linalg.Matrix
	Index, Shards int
	Budget        int     // bytes for this worker's tiles
	Tolerance     float64 // of the polynomial that may replace a zonal kernel on unit vectors; 0 if none may
	Single        bool    // keep float32 tiles of K - Shift, for iterating; exact passes then recompute in float64
	Shift         float64
}

func (s shardSpec) of(worker int) *shardSpec {
	s.Index = worker
	return &s
}

// ofCosine is the kernel between unit vectors. Only a zonal kernel has a Tolerance or is Single, and so comes here.
func (s shardSpec) ofCosine(t float64) float64 {
	zonal, _ := s.Kernel.(kernel.Zonal)
	return kernel.OfCosine(zonal, t)
}

// profile returns the polynomial that stands for the kernel in float64, or nil if none may or can.
func (s shardSpec) profile() *linalg.Profile[float64] {
	if s.Tolerance == 0 {
		return nil
	}
	return linalg.FitProfile[float64](s.ofCosine, s.Tolerance, kernel.CosineSlack(s.X.Cols))
}

// singleProfile is the same in float32, for the kernel less its shift.
func (s shardSpec) singleProfile() *linalg.Profile[float32] {
	const tolerance, singleEpsilon = 2e-7, 0x1p-23 // the first as a share of the largest entry
	if !s.Single {
		return nil
	}
	return linalg.FitProfile[float32](func(t float64) float64 { return s.ofCosine(t) - s.Shift }, tolerance*s.ofCosine(1), singleEpsilon)
}

// sameTiles reports whether two specs differ at most in their names, as they do after a change of ridge or target.
func (s shardSpec) sameTiles(other shardSpec) bool {
	if s.X.Cols != other.X.Cols || !slices.Equal(s.X.Data, other.X.Data) {
		return false
	}
	other.Name, s.X, other.X = s.Name, linalg.Matrix{}, linalg.Matrix{}
	return reflect.DeepEqual(s, other)
}

// A passRequest asks for a worker's share of the products with the matrix off its diagonal.
type passRequest struct {
	Name    int64
	Spec    *shardSpec // if set, the worker takes up this matrix first
	Exact   bool
	Vectors []linalg.Vector // longest first; each multiplies the leading block of its length
}

type shardError string

func (e shardError) Error() string { return string(e) }

const errOtherMatrix shardError = "the worker holds another kernel matrix"

func init() { work.Carry[shardError]() }

var (
	passTask = work.Define("pass", func(ctx context.Context, memory *work.Memory, request passRequest) ([]linalg.Vector, error) {
		s := work.Keep[shard](memory)
		if request.Spec != nil {
			s.takeUp(*request.Spec)
		} else if s.spec.Name != request.Name {
			return nil, errOtherMatrix
		}
		if err := s.store(ctx); err != nil || len(request.Vectors) == 0 {
			return nil, err
		}
		return s.multiply(ctx, request.Vectors, request.Exact)
	})
	releaseTask = work.Define("release", func(_ context.Context, memory *work.Memory, _ bool) (bool, error) {
		memory.Release()
		runtime.GC() // so that what comes next takes the tiles' memory
		return true, nil
	})
)

// A shard is one worker's share of a matrix.
type shard struct {
	spec    shardSpec
	double  *triangle[float64]
	single  *triangle[float32] // nil unless float32 tiles are asked for and can be had
	storage bands
}

func (s *shard) takeUp(spec shardSpec) {
	same := s.double != nil && s.spec.sameTiles(spec)
	s.spec = spec
	if same {
		return
	}
	const manyNumbers = 1 << 20
	if s.double, s.single = nil, nil; len(spec.X.Data) > manyNumbers {
		runtime.GC() // so that the new points are packed into the old ones' memory
	}
	s.double = &triangle[float64]{spec: &s.spec, fill: profileFill(spec.X, spec.profile())}
	if s.double.fill == nil {
		s.double.fill = generalFill(spec.Kernel, spec.X)
	}
	if fill := profileFill(spec.X, spec.singleProfile()); fill != nil {
		s.single = &triangle[float32]{spec: &s.spec, fill: fill}
	}
}

// store builds the tiles that fit the budget and are not there yet.
func (s *shard) store(ctx context.Context) error {
	if s.single != nil {
		return s.single.store(ctx, &s.storage)
	}
	return s.double.store(ctx, &s.storage)
}

func (s *shard) multiply(ctx context.Context, vectors []linalg.Vector, exact bool) ([]linalg.Vector, error) {
	if s.single == nil || exact {
		return s.double.multiply(ctx, vectors)
	}
	products, err := s.single.multiply(ctx, vectors)
	if err != nil || s.spec.Index > 0 {
		return products, err
	}
	for c, v := range vectors { // the first worker puts back the shift, for all
		floats.AddConst(s.spec.Shift*floats.Sum(v), products[c])
		linalg.AddScaled(-s.spec.Shift, v, products[c])
	}
	return products, nil
}
