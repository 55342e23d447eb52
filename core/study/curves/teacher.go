package curves

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"

	"kernelscope/core/internal/list"
	"kernelscope/core/kernel"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/scaling"
	"kernelscope/core/study"
	"kernelscope/core/study/input"
	"kernelscope/core/symmetry"
)

const (
	teacherGroup = "Teacher"
	lengthRule   = "d on the sphere, 0.5 on the lattice"
)

var (
	points = param.NewChoice(param.Spec{
		Name: "points", Label: "Points", Group: input.DataGroup, Default: "sphere",
		Help:    "Random points on a sphere, or a regular periodic lattice, where the formula is proved and the error is computed exactly.",
		Choices: []param.Option{{Value: "sphere", Label: "On a sphere"}, {Value: "lattice", Label: "On a lattice"}},
	})
	onSphere   = points.Is(points.Default)
	surfaceDim = input.Dim.ByDefault(3).Sliding(1, 16).With(func(s *param.Spec) {
		s.Max, s.Log, s.Help = 1000, false, "The dimension of the surface itself: a d-sphere has d + 1 coordinates. At most 3 on the lattice."
	})
	lessonSizes = sizes.Needing(points, surfaceDim).With(func(s *param.Spec) {
		s.Max, s.Help = input.MaxSamples, "The training-set sizes at which to measure: at most 8,192 on the sphere, and whole numbers to the power d on the lattice."
	})

	teachers = input.Kernels{
		Prefix:   "teacher-",
		Families: list.Filter(kernel.Families, (*kernel.Family).IsRadial),
		Choice: param.NewChoice(param.Spec{
			Name: "teacher", Label: "Family", Group: teacherGroup,
			Help: "The covariance of the random field that is to be learned. It sets the field’s smoothness.",
		}),
	}.ByDefault(kernel.Laplace{})
	teacherLength = teachers.Number(kernel.Length).Automatic(lengthRule)
	teacherDim    = param.NewInteger(param.Spec{
		Name: "teacher-dim", Label: "Coordinates seen", Group: teacherGroup, Min: 1, Max: 1001, Slider: [2]float64{1, 8},
		Help: "The teacher depends on only this many coordinates, while the student sees them all.",
	}).Automatic("all").When(onSphere)
	teacherFilter = param.NewInteger(param.Spec{
		Name: "teacher-filter", Label: "Filter", Group: teacherGroup, Min: 0, Max: 1001, Slider: [2]float64{0, 8}, More: true,
		Help: "Makes the teacher a sum of independent fields, one on each run of this many coordinates. With 0 it is one field on all of them.",
	}).Automatic("the student’s filter, or 0 if that is dense").When(onSphere).With(func(s *param.Spec) { s.DefaultFor = studentsFilter })
)

// studentsFilter is the teacher's by default. As a default, it gives all series of a comparison one teacher.
func studentsFilter(v param.Values) string {
	if input.IsDense.Holds(v) {
		return ""
	}
	coordinates := surfaceDim.Of(v) + 1
	seen := cmp.Or(teacherDim.Of(v), coordinates)
	return strconv.Itoa(min(seen, cmp.Or(input.Filter.Of(v), input.UsualFilter)))
}

const (
	fourLowDims = "compare=dim=2&compare=dim=3&compare=dim=4&compare=dim=8"
	fourNus     = "teacher=matern&compare=teacher-nu=0.5&compare=teacher-nu=1&compare=teacher-nu=2&compare=teacher-nu=4"
)

// TeacherStudent is regression on a random field.
var TeacherStudent = &study.Study{
	Name: "teacher-student", Title: "Teacher and student", Run: runTeacherStudent,
	About: "Regression on a random field of known smoothness: the measured exponent beside β = min(α_T − d, 2α_S)/d.",
	Params: param.Join(
		points, surfaceDim, lessonSizes, param.Join(samples, input.Repeats.ByDefault(4), tests.ByDefault(512), input.Seed).When(onSphere),
		teachers.Params().Replace(teacherLength), teacherDim, teacherFilter,
		learners.Params().Replace(length.Automatic(lengthRule)), input.Ridge.ByDefault(0).Sliding(1e-10, 1).When(onSphere)),
	Presets: []study.Preset{
		{Title: "Laplace teacher"},
		{Title: "The curse: 1/d", Query: fourLowDims},
		{Title: "Gaussian teacher: 2 + 2/d", Query: "teacher=gaussian&" + fourLowDims},
		{Title: "Matérn teachers", Query: "dim=1&" + fourNus},
		{Title: "On the lattice", Query: "points=lattice&dim=2&" + fourNus},
		{Title: "Locality lifts the curse", Query: "teacher-filter=3&repeats=3&test-points=256&compare=dim=8,series=dense, d = 8&compare=dim=8,architecture=conv,filter=3,series=convolutional, d = 8" +
			"&compare=dim=17,architecture=conv,filter=3,series=convolutional, d = 17"},
		{Title: "Inside the RKHS", Query: "teacher=matern&teacher-nu=2.5"},
		{Title: "Hidden invariance", Query: "dim=4&teacher=matern&teacher-nu=0.5&compare=teacher-dim=1&compare=teacher-dim=2&compare=teacher-dim=3&compare=teacher-dim=5"},
	},
}

func runTeacherStudent(ctx context.Context, r *study.Run) (*report.Result, error) {
	dim, usualLength := surfaceDim.Of(r), 0.5
	if onSphere.Holds(r) {
		usualLength = float64(dim)
	}
	length.OrElse(r, usualLength)
	teacherLength.OrElse(r, usualLength)
	typical := symmetry.Sphere{Dim: dim + 1}.Sample(input.SeedOf(r).Stream("typical", 0), scaling.TypicalPoints)
	student, err := learners.BuildOn(ctx, r, kernel.Shape{Dim: dim + 1}, typical)
	if err != nil {
		return nil, err
	}
	teacher, err := teachers.Build(r, kernel.Shape{Dim: dim + 1})
	if err != nil {
		return nil, err
	}
	lesson := scaling.Lesson{Student: student, Ridge: input.Ridge.Of(r)}
	lesson.Teacher, _ = teacher.(kernel.Radial) // only radial families are offered
	measure := measureOnLattice
	if onSphere.Holds(r) {
		measure = measureOnSphere
		if lesson.Seen, lesson.Filter, err = teacherReach(r); err != nil {
			return nil, err
		}
	}
	word := func(c scaling.Curve) *report.Result { return wordLesson(r, lesson, c) }
	curve, err := measure(ctx, r, lesson, watch(r, word))
	if err != nil {
		return nil, err
	}
	return word(curve), nil
}

// teacherReach resolves how many coordinates the teacher depends on, and how many of them at a time.
func teacherReach(v param.Reader) (seen, filter int, err error) {
	dim := surfaceDim.Of(v)
	seen = teacherDim.OrElse(v, dim+1)
	if seen > dim+1 {
		return 0, 0, teacherDim.Blame("‹teacher-dim› is %d, and a %d-sphere has only %d coordinates", seen, dim, dim+1)
	}
	if filter = teacherFilter.Of(v); filter > seen {
		return 0, 0, teacherFilter.Blame("‹teacher-filter› is %d, and the teacher sees only %d coordinates", filter, seen)
	}
	return seen, filter, nil
}

func measureOnSphere(ctx context.Context, r *study.Run, lesson scaling.Lesson, watcher scaling.Watcher) (scaling.Curve, error) {
	s := scaling.OnSphere{Lesson: lesson, Dim: surfaceDim.Of(r), Tests: tests.Of(r), Repeats: input.Repeats.Of(r), Seed: input.SeedOf(r)}
	s.Sizes = halvings(r, samples.OrElse(r, usualSize))
	if list.Last(s.Sizes) > largestSize {
		return scaling.Curve{}, sizes.Blame("‹sizes› goes up to %d, and on the sphere the limit is %d", list.Last(s.Sizes), largestSize)
	}
	samples.Resolve(r, list.Last(s.Sizes))
	n := float64(list.Last(s.Sizes))
	if err := r.Expect(float64(s.Repeats) * n * n * (n/3 + 4*float64(s.Tests) + kernel.ExtraFlops(s.Student) + float64(200*s.Seen*min(s.Filter, 1)))); err != nil {
		return scaling.Curve{}, err
	}
	return s.Run(ctx, r.Pool, watcher)
}

var usualLatticeSizes = [][]int{1: {8, 16, 32, 64, 128, 256, 512, 1024}, 2: {16, 36, 64, 121, 256, 529, 1024, 2025}, 3: {8, 27, 64, 125, 216, 512, 1000, 1728}}

func measureOnLattice(ctx context.Context, r *study.Run, lesson scaling.Lesson, _ scaling.Watcher) (c scaling.Curve, _ error) {
	dim, teacher := surfaceDim.Of(r), lesson.Teacher
	student, isRadial := lesson.Student.(kernel.Radial)
	switch {
	case dim > scaling.MaxLatticeDim:
		return c, surfaceDim.Blame("‹dim› is at most %d on the lattice", scaling.MaxLatticeDim)
	case !isRadial || math.IsInf(student.Smoothness(), 1):
		return c, learners.Choice.Blame("the lattice needs a Laplace or Matérn kernel as the student: its formula takes a spectrum that falls as a power")
	case student.Smoothness() > scaling.MaxLatticeSmoothness:
		return c, learners.Number(kernel.Nu).Blame("‹nu› is at most %d on the lattice", scaling.MaxLatticeSmoothness)
	case teacher.Smoothness() > scaling.MaxLatticeSmoothness && !math.IsInf(teacher.Smoothness(), 1):
		return c, teachers.Number(kernel.Nu).Blame("‹teacher-nu› is at most %d on the lattice", scaling.MaxLatticeSmoothness)
	}
	sideOf := func(size int) float64 { return math.Round(math.Pow(float64(size), 1/float64(dim))) }
	isFineEnough := func(size int) bool { return sideOf(size)*min(teacher.Scale(), student.Scale()) >= 1 }
	usual := usualLatticeSizes[dim]
	usual = list.Filter(usual, func(size int) bool { return isFineEnough(size) || size == list.Last(usual) })
	var sides []int
	for _, size := range sizes.OrElse(r, usual) {
		side := sideOf(size)
		if nearest := math.Pow(side, float64(dim)); nearest != float64(size) {
			return c, sizes.Blame("on the lattice ‹sizes› must be whole numbers to the power %d, such as %.0f, not %d", dim, nearest, size)
		}
		if !isFineEnough(size) {
			return c, sizes.Blame("a lattice of %d points is coarser than the kernels’ length; use larger sizes or lengths", size)
		}
		sides = append(sides, int(side))
	}
	return scaling.OnLattice(ctx, teacher, student, dim, sides)
}

var (
	branchTerm     = report.Term{Label: "Branch", Help: "Which term of min(α_T − d, 2α_S) is the smaller. On the first, every smooth enough student does equally well."}
	smoothnessTerm = report.Term{Label: "Smoothness", Help: "How many derivatives the teacher’s fields have, in mean square: (α_T − d)/2."}
	rkhsTerm       = report.Term{Label: "In RKHS", Help: "Whether the teacher’s fields lie in the student’s reproducing kernel Hilbert space, which needs α_T > α_S + d."}
)

func wordLesson(v param.Reader, lesson scaling.Lesson, curve scaling.Curve) *report.Result {
	dim := surfaceDim.Of(v)
	teacher := teachers.Title(v) + " teacher"
	if lesson.Filter > 0 {
		teacher += " on patches of " + report.Whole(lesson.Filter)
	}
	title := fmt.Sprintf("%s, %s student%s, d = %d", teacher, learners.Title(v), input.DesignTitle(v), dim)
	c := curveReport{Curve: curve, title: title, errorName: squaredError, predicted: report.Predicted(math.NaN(), report.Plain)}
	theory, hasTheory := lesson.Theory(dim)
	if hasTheory && lesson.Ridge == 0 && !math.IsInf(theory.Beta, 1) {
		c.predicted = report.Predicted(theory.Beta, report.Plain)
	}

	r := c.result()
	r.Set("predicted_beta", c.predicted.Value)
	r.Set("smoothness", lesson.Teacher.Smoothness())
	smoothness := smoothnessTerm.Claim(report.Exact(lesson.Teacher.Smoothness()))
	if math.IsInf(lesson.Teacher.Smoothness(), 1) {
		smoothness = smoothnessTerm.Text("any number")
		r.Aside("A Gaussian teacher is infinitely smooth, so smoothness has no finite value.")
	}
	r.Summary.Extend(predictedTerm.Claim(c.predicted), smoothness)
	if !hasTheory {
		r.Set("branch", math.NaN())
		r.Set("in_rkhs", math.NaN())
		r.Note("The theory is for a student that depends on distance alone, on whole inputs or on unpooled patches of stride 1 that hold the teacher’s. This one has no predicted exponent.")
		return r
	}
	wordTheory(r, c, theory, lesson.Ridge)
	if input.IsConvolutional.Holds(v) && c.predicted.IsKnown() {
		r.Add("For patches, the student’s filter takes the place of d in it, by an argument of Favero, Cagnetta and Wyart.")
	}
	return r
}

func wordTheory(r *report.Result, c curveReport, theory scaling.Prediction, ridge float64) {
	branch, branchNumber := "the student is too rough", 2.0
	if theory.DataLimited {
		branch, branchNumber = "the data sets the limit", 1
	}
	inside, insideNumber := "no", 0.0
	if theory.InRKHS {
		inside, insideNumber = "yes", 1
	}
	switch {
	case math.IsInf(theory.Beta, 1):
		branch = "no power law"
		r.Note("Between a Gaussian teacher and student the error falls faster than any power, so there is no predicted exponent.")
	case ridge > 0:
		r.Notef("The theory’s exponent, %s, is for ridge 0, so it is no prediction for this curve.", report.Predicted(theory.Beta, report.Plain))
	case c.Fitted:
		r.Add("For infinitely many samples the theory gives %s: %s.", c.predicted, branch)
		r.Add("The formula is proved on the lattice, and conjectured for random points.")
	}
	if c.differsFromTheory() {
		r.Note("Measurement and limit differ by more than noise: the formula needs neighbours much closer than the length, and they close in only as n^(−1/d).")
	}
	if theory.Tied {
		r.Note("The two branches tie here, which adds a factor ln n, so the fit stays under the prediction.")
	}
	r.Set("branch", branchNumber)
	r.Set("in_rkhs", insideNumber)
	r.Summary.Extend(branchTerm.Text(branch), rkhsTerm.Text(inside))
}
