package model

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/linalg"
	"kernelscope/core/work"
)

// retuneLocally moves the length and the ridge to what suits all rows, and picks the size of a neighbourhood.
func (t tuner) retuneLocally(ctx context.Context, settings Settings) (trial, error) {
	const rounds = 2
	if t.sample.X.Rows < leastTunedRows {
		settings.Learner = Local{neighbourCounts[0]}
		return trial{Settings: settings}, nil
	}
	for round := 0; round < rounds && (t.Length || t.Ridge); round++ {
		t.Progress(0.75 + 0.08*float64(round))
		reach := rounds - round
		candidates := list.Map(t.steps([]int{0, -2 * reach, 2 * reach}, []int{0, -2 * reach, 2 * reach}), func(s step) Settings { return t.moved(settings, s) })
		if radial, is := settings.Kernel.(kernel.Radial); is {
			for _, family := range t.Families {
				other := settings
				other.Kernel = family.Rescaled(radial.Scale())
				candidates = append(candidates, other)
			}
		}
		losses, err := probe(ctx, t.pool, t.sample, candidates, neighbourCounts[:1], probes)
		if err != nil {
			return trial{}, err
		}
		settings = bestOf(candidates, losses.Data).Settings
	}
	return t.countNeighbours(ctx, settings)
}

// countNeighbours tries larger neighbourhoods only while they pay.
func (t tuner) countNeighbours(ctx context.Context, settings Settings) (trial, error) {
	const worthMore = 0.98 // twice the neighbours cost several times as much, so they must gain this
	winner := trial{Settings: settings}
	for at := range len(neighbourCounts) - 1 {
		losses, err := probe(ctx, t.pool, t.sample, []Settings{settings}, neighbourCounts[at:at+2], probes)
		fewer, more := losses.Data[0], losses.Data[1]
		if err != nil || !(more < worthMore*fewer) {
			winner.Learner, winner.loss = Local{neighbourCounts[at]}, fewer
			return winner, err
		}
		winner.Learner, winner.loss = Local{neighbourCounts[at+1]}, more
	}
	return winner, nil
}

// neighbourCounts are the sizes of a neighbourhood that tuning tries.
var neighbourCounts = []int{50, 100, 200, 400}

// A probeJob leaves out some rows in turn, under each of several settings that share their stretch.
type probeJob struct {
	Sample
	From, To   int
	Candidates []Settings
	Sizes      []int
}

// probeTask returns the sums of the squared errors, with a row for each candidate and a column for each size.
var probeTask = work.Define("probe", func(ctx context.Context, memory *work.Memory, j probeJob) (linalg.Matrix, error) {
	memory.Release()
	losses := linalg.New(len(j.Candidates), len(j.Sizes))
	return losses, j.neighbourhoods(ctx, j.X.RowRange(j.From, j.To), list.Last(j.Sizes), true, func(query int, n neighbourhood) {
		for c, settings := range j.Candidates {
			radial, _ := settings.Kernel.(kernel.Radial) // only those are fitted locally
			for size, f := range n.fit(radial, settings.Ridge, j.Sizes) {
				miss := floats.Distance(f.means, j.Y.Column(j.From+query), 2)
				losses.Row(c)[size] += j.Counts[j.From+query] * miss * miss
			}
		}
	})
})

// probes is the number of rows that judge a fit of many.
const probes = 1000

// probe is probeTask on the first rows of a sample, which is in random order, spread over the workers.
func probe(ctx context.Context, pool work.Pool, sample Sample, candidates []Settings, sizes []int, mostRows int) (linalg.Matrix, error) {
	const shares = 2
	sample.X = candidates[0].stretched(sample.X)
	rows, parts := min(mostRows, sample.X.Rows), make([]linalg.Matrix, shares)
	err := probeTask.Each(ctx, pool, shares, func(i int) probeJob {
		return probeJob{sample, i * rows / shares, (i + 1) * rows / shares, candidates, sizes}
	}, func(i int, losses linalg.Matrix) { parts[i] = losses })
	sums := linalg.New(len(candidates), len(sizes))
	for _, part := range parts {
		linalg.AddScaled(1, part.Data, sums.Data)
	}
	return sums, err
}
