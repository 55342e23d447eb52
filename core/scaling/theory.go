package scaling

import (
	"math"

	"kernelscope/core/kernel"
)

// A Prediction is what the theory says of a radial teacher and student in dim dimensions, for infinitely many samples.
type Prediction struct {
	Beta        float64 // min(alpha_T - d, 2 alpha_S)/d, with alpha = d + 2 smoothness; +Inf means no power law
	DataLimited bool    // the first branch: any smooth enough student does as well
	Tied        bool    // the branches meet, and the error gains a factor ln n
	InRKHS      bool    // the teacher's fields have a finite mean norm in the student's Hilbert space
}

// Predict applies the formula for the exponent.
func Predict(teacher, student kernel.Radial, dim int) Prediction {
	d, t, s := float64(dim), teacher.Smoothness(), student.Smoothness()
	data, learner := 2*t, 2*(d+2*s)
	p := Prediction{Beta: min(data, learner) / d, DataLimited: data <= learner, Tied: data == learner, InRKHS: t > s+d/2}
	if math.IsInf(t, 1) && math.IsInf(s, 1) { // between Gaussians the wider spectrum wins
		p.Tied, p.InRKHS = false, teacher.Scale() > student.Scale()
	}
	return p
}

// Theory returns the prediction for a lesson on a surface of some dimension, if there is one. Between sums over
// patches, the student's filter takes the place of the dimension (Favero, Cagnetta and Wyart 2021), as long as every
// patch of the teacher lies in one of the student's.
func (l Lesson) Theory(dim int) (p Prediction, isKnown bool) {
	student := l.Student
	if c, is := student.(kernel.Convolution); is {
		if c.Stride > 1 || c.Pool > 1 || l.Seen < c.Dim || l.Filter == 0 || l.Filter > c.Filter {
			return p, false
		}
		student, dim = c.Base, min(dim, c.Filter)
	}
	radial, isRadial := student.(kernel.Radial)
	if !isRadial {
		return p, false
	}
	return Predict(l.Teacher, radial, dim), true
}

// MarginExponent returns (d + xi - 1)/(3d + xi - 3), the exponent of a support vector machine with a wide kernel
// whose cusp is r^xi. The argument behind it needs a cusp, so it is NaN from xi = 2 on.
func MarginExponent(k kernel.Radial, dim int) float64 {
	d, xi := float64(dim), 2*k.Smoothness()
	if xi >= 2 {
		return math.NaN()
	}
	return (d + xi - 1) / (3*d + xi - 3)
}
