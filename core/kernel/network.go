package kernel

import (
	"math"

	"kernelscope/core/linalg"
)

// Activation names a network's nonlinearity.
type Activation string

// The activations.
const (
	ReLU Activation = "relu"
	Erf  Activation = "erf"
)

var (
	activation = &Setting{
		Name: "activation", Label: "Activation", Default: string(ReLU), Choices: []Choice{{string(ReLU), "ReLU"}, {string(Erf), "erf"}},
		Help: "The network's nonlinearity.",
	}
	// Depth is the number of hidden layers.
	Depth = &Setting{
		Name: "depth", Label: "Hidden layers", Whole: true, Default: "1", Min: 1, Max: 200, Slider: [2]float64{1, 20},
		Help: "The number of hidden layers, before a linear readout.",
	}
	weightVar = &Setting{
		Name: "weight-var", Label: "Weight variance", Default: "2", Min: 0.001, Max: 1000, Slider: [2]float64{0.25, 4}, Rare: true,
		Help: "The variance (not the standard deviation) of the weights of every layer, times its width.",
	}
	biasVar = &Setting{
		Name: "bias-var", Label: "Bias variance", Default: "1", Min: 0, Max: 1000, Slider: [2]float64{0, 2},
		Help: "The variance of the biases of every layer. With 0, some degrees can never be learned.",
	}
	inputScale = &Setting{
		Name: "input-scale", Label: "Input scale", Default: "1", Min: 1e-6, Max: 1e9, Slider: [2]float64{0.1, 1000}, Log: true, Rare: true,
		Help:   "The first layer sees x·x′ divided by this: 1 suits unit vectors, the dimension suits standardised data.",
		Suited: func(s Spread) float64 { return s.MeanSquare }, Rule: "the mean squared length of a row",
	}
)

var (
	ntkFamily  = networkFamily("ntk", "Neural tangent", true)
	nngpFamily = networkFamily("nngp", "Network GP", false)
)

func networkFamily(name, title string, tangent bool) *Family {
	return &Family{
		Name: name, Title: title, Settings: []*Setting{activation, Depth, weightVar, biasVar, inputScale},
		Build: func(v Values, _ Shape) Kernel {
			return Network{
				Tangent: tangent, Activation: Activation(v(activation)), Depth: int(v.Number(Depth)),
				WeightVar: v.Number(weightVar), BiasVar: v.Number(biasVar), InputScale: v.Number(inputScale),
			}
		},
	}
}

// A Network is the kernel of an infinitely wide, fully connected network: its neural tangent kernel, or else its
// covariance at initialisation. Every layer has both variances, and the first sees t / InputScale.
type Network struct {
	Tangent                        bool
	Activation                     Activation
	Depth                          int // of hidden layers
	WeightVar, BiasVar, InputScale float64
}

// A layer is what the weights bring to a point's preactivation there: its variance is signal^2 + BiasVar.
type layer struct{ signal, deviation float64 }

func (k Network) layerOf(signalSquare float64) layer {
	return layer{math.Sqrt(signalSquare), math.Sqrt(signalSquare + k.BiasVar)}
}

func (k Network) inputGain() float64 { return k.WeightVar / k.InputScale }

// meanSquares returns the mean squares of the activation and of its derivative, at a variance.
func (k Network) meanSquares(variance float64) (value, slope float64) {
	if k.Activation == ReLU {
		return variance / 2, 0.5
	}
	return 2 / math.Pi * math.Asin(2*variance/(1+2*variance)), 4 / math.Pi / math.Sqrt(1+4*variance)
}

// layers follows one point through the hidden layers.
func (k Network) layers(squaredNorm float64, visit func(index int, l layer)) {
	signalSquare := k.inputGain() * squaredNorm
	for index := range k.Depth {
		visit(index, k.layerOf(signalSquare))
		value, _ := k.meanSquares(signalSquare + k.BiasVar)
		signalSquare = k.WeightVar * value
	}
}

// At implements Kernel.
func (k Network) At(x []float64) float64 {
	variance := k.inputGain()*linalg.Dot(x, x) + k.BiasVar
	tangent := variance
	for range k.Depth {
		value, slope := k.meanSquares(variance)
		variance = k.WeightVar*value + k.BiasVar
		tangent = variance + k.WeightVar*slope*tangent
	}
	if k.Tangent {
		return tangent
	}
	return variance
}

// Powers implements Zonal.
func (k Network) Powers() Powers {
	switch {
	case k.BiasVar == 0 && k.Activation == Erf: // an odd function of its input
		return Powers{Even: None, Odd: Endless}
	case k.BiasVar == 0 && k.Depth == 1: // relu(z) is z/2 plus an even function
		return Powers{Even: Endless, Odd: 1}
	}
	return Powers{Endless, Endless}
}

// On implements Kernel.
func (k Network) On(points linalg.Matrix) Gram {
	packed := linalg.Pack(points.T())
	columns := k.layersOf(points)
	slack := CosineSlack(points.Cols)
	return stripGram(func(dst, rows linalg.Matrix, firstCol int) {
		packed.Mul(dst, rows.N(), firstCol)
		own, p := k.layersOf(rows), newPairs(dst.Cols)
		for i := range dst.Rows {
			p.start(k, dst.Row(i))
			p.startGaps(k, own[0][i], columns[0][firstCol:], dst.Row(i), slack)
			for index := range k.Depth {
				if k.Activation == ReLU {
					p.relu(k, own[index][i], columns[index][firstCol:])
				} else {
					p.erf(k, own[index][i], columns[index][firstCol:])
				}
			}
			copy(dst.Row(i), p.result(k))
		}
	})
}

// layersOf returns, for each hidden layer, that of each point.
func (k Network) layersOf(points linalg.Matrix) [][]layer {
	all := make([][]layer, k.Depth)
	for index := range all {
		all[index] = make([]layer, points.Rows)
	}
	for i := range points.Rows {
		k.layers(linalg.Dot(points.Row(i), points.Row(i)), func(index int, l layer) { all[index][i] = l })
	}
	return all
}

// pairs carries one point and many others through the layers.
type pairs struct {
	covariances, tangents []float64
	// For ReLU, 1 less the cosine between the two signals. In a deep network the cosine itself would round to 1.
	// For erf it only marks, by 0 and 2, the points that are the same or opposite.
	gaps                   []float64
	cosines, sines, angles []float64
}

func newPairs(n int) pairs {
	m := linalg.New(6, n)
	return pairs{m.Row(0), m.Row(1), m.Row(2), m.Row(3), m.Row(4), m.Row(5)}
}

func (p pairs) result(k Network) []float64 {
	if k.Tangent {
		return p.tangents
	}
	return p.covariances
}

func (p pairs) start(k Network, dots []float64) {
	gain := k.inputGain()
	for j, dot := range dots {
		p.covariances[j] = gain*dot + k.BiasVar
	}
	copy(p.tangents, p.covariances)
}

func (p pairs) startGaps(k Network, a layer, others []layer, dots []float64, slack float64) {
	gain := k.inputGain()
	for j, dot := range dots {
		gap := 1 - gain*dot/(a.signal*others[j].signal)
		switch {
		case gap > slack && gap < 2-slack:
		case gap <= slack:
			gap = 0
		case gap > 1:
			gap = 2
		default: // the 0/0 of a zero vector
			gap = 1
		}
		if k.Activation == Erf && math.Abs(a.signal-others[j].signal) > slack*a.signal {
			gap = 1
		}
		p.gaps[j] = gap
	}
}

func (p pairs) relu(k Network, a layer, others []layer) {
	for j, signalGap := range p.gaps {
		gap := k.withBias(signalGap, a, others[j])
		p.gaps[j], p.cosines[j], p.sines[j] = gap, 1-gap, gap*(2-gap)
	}
	linalg.Sqrt(p.sines)
	linalg.Acos(p.angles, p.cosines)
	weight := k.WeightVar / (2 * math.Pi)
	for j, gap := range p.gaps {
		angle, sine := p.angles[j], p.sines[j]
		bend := sine - angle*(1-gap)
		if gap < smallGap {
			angle, bend = smallAngle(sine)
		}
		p.gaps[j] = gap - bend/math.Pi
		p.covariances[j] = weight*a.deviation*others[j].deviation*(math.Pi*(1-gap)+bend) + k.BiasVar
		p.tangents[j] = p.covariances[j] + weight*(math.Pi-angle)*p.tangents[j]
	}
}

// withBias returns 1 less the cosine between two preactivations, given the same for their signals u and v. With s
// the product of their deviations, it is (u v gap + bias (u - v)^2/(s + u v + bias))/s, in which nothing cancels.
func (k Network) withBias(signalGap float64, a, b layer) float64 {
	if k.BiasVar == 0 {
		return signalGap
	}
	s, uv, apart := a.deviation*b.deviation, a.signal*b.signal, a.signal-b.signal
	sum := s + uv + k.BiasVar
	gap := (uv*signalGap*sum + k.BiasVar*apart*apart) / (s * sum)
	if gap > 2 {
		return 2
	}
	return gap
}

// Below smallGap, an angle and its bend, sin - angle cos, come from their series.
const smallGap = 1e-3

func smallAngle(sine float64) (angle, bend float64) {
	s := sine * sine
	angle = sine * (1 + s*(1./6+s*(3./40+s*(15./336+s*105./3456))))
	a := angle * angle
	return angle, angle * a / 3 * (1 - a*(1./10-a*(1./280-a/15120)))
}

// pinned returns the exact covariance between a point and itself, or its opposite in an odd network. A chaotic network
// would otherwise take their rounding for a difference, and magnify it at every layer.
func (k Network) pinned(covariance, gap float64, l layer) float64 {
	if gap == 0 || gap == 2 && k.BiasVar == 0 {
		return (1 - gap) * l.deviation * l.deviation
	}
	return covariance
}

// erf has no cusp, so it works with the covariance itself. Its normaliser is sqrt(variance + 1/2) for each point.
func (p pairs) erf(k Network, a layer, others []layer) {
	const almostOne = 1 - linalg.Epsilon/2 // keeps the sine from vanishing
	scales, own := p.angles, a.deviation*a.deviation+0.5
	for j := range scales {
		scales[j] = own * (others[j].deviation*others[j].deviation + 0.5)
	}
	linalg.Sqrt(scales)
	for j, covariance := range p.covariances {
		c := k.pinned(covariance, p.gaps[j], a) / scales[j]
		if c*c > almostOne {
			c = math.Copysign(almostOne, c)
		}
		p.cosines[j], p.sines[j] = c, (1-c)*(1+c)
	}
	linalg.Sqrt(p.sines)
	weight := 2 * k.WeightVar / math.Pi
	for j, c := range p.cosines {
		p.covariances[j] = weight*math.Atan2(c, p.sines[j]) + k.BiasVar
		p.tangents[j] = p.covariances[j] + weight/(scales[j]*p.sines[j])*p.tangents[j]
	}
}

// Taylor implements Zonal.
func (k Network) Taylor(t, step float64, order int) []float64 {
	covariance := line(t, step, order).affine(k.inputGain(), k.BiasVar)
	tangent, gap := covariance, 1-max(-1, min(1, t))
	k.layers(1, func(_ int, l layer) {
		var value, slope series // the mean products of the two activations, and of their derivatives
		if k.Activation == ReLU {
			value, slope, gap = reluSeries(covariance, l, k.withBias(gap, l, l))
		} else {
			if math.Abs(t) == 1 {
				covariance[0] = k.pinned(covariance[0], gap, l)
			}
			value, slope = erfSeries(covariance, l)
		}
		covariance = value.affine(k.WeightVar, k.BiasVar)
		if k.Tangent {
			tangent = tangent.times(slope)
			linalg.Combine(1, covariance, k.WeightVar, tangent)
		}
	})
	if k.Tangent {
		return tangent
	}
	return covariance
}

// cosecant returns 1/sqrt(1 - r^2), given 1 - r(0) with more digits than r holds.
func cosecant(r series, gap float64) series {
	below, above := r.affine(-1, 0), r.affine(1, 0)
	below[0], above[0] = gap, 2-gap
	return below.times(above).pow(-0.5)
}

func reluSeries(covariance series, l layer, gap float64) (value, slope series, nextGap float64) {
	variance := l.deviation * l.deviation
	sine := math.Sqrt(gap * (2 - gap))
	angle := math.Atan2(sine, 1-gap)
	bend := sine - angle*(1-gap)
	if gap < smallGap {
		angle, bend = smallAngle(sine)
	}
	r := covariance.affine(1/variance, 0)
	rest := chain(math.Pi-angle, cosecant(r, gap), r)
	value = chain(math.Pi*(1-gap)+bend, rest, r).affine(variance/(2*math.Pi), 0)
	return value, rest.affine(1/(2*math.Pi), 0), gap - bend/math.Pi
}

func erfSeries(covariance series, l layer) (value, slope series) {
	scale := 1 / (l.deviation*l.deviation + 0.5)
	r := covariance.affine(scale, 0)
	r[0] = max(-1, min(1, r[0]))
	inverseSine := cosecant(r, 1-r[0])
	return chain(math.Asin(r[0]), inverseSine, r).affine(2/math.Pi, 0), inverseSine.affine(2*scale/math.Pi, 0)
}
