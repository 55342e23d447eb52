package study

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"kernelscope/core/chart"
	"kernelscope/core/kernel"
	"kernelscope/core/scaling"
	"kernelscope/core/symmetry"
	"kernelscope/core/work"
)

var onSphere = is("points", "sphere")

const lengthRule = "d on the sphere, 0.5 on the lattice"

func teacherStudent() *Study {
	return &Study{
		Name: "teacher-student", Title: "Teacher and student", run: runTeacherStudent,
		About: "Regression on a random field of known smoothness: the measured exponent beside β = min(α_T − d, 2α_S)/d.",
		Params: slices.Concat(
			[]Param{
				{
					Name: "points", Label: "Points", Group: dataGroup, Kind: Choice, Default: "sphere",
					Help:    "Random points on a sphere, or a regular periodic lattice, where the formula is proved and the error is computed exactly.",
					Choices: []Option{{"sphere", "On a sphere"}, {"lattice", "On a lattice"}},
				},
				dim.byDefault("3").with(func(p *Param) {
					p.Max, p.Slider, p.Log, p.Help = 1000, [2]float64{1, 16}, false, "The dimension of the surface itself: a d-sphere has d + 1 coordinates. At most 3 on the lattice."
				}),
				curveSizes.with(func(p *Param) { p.Follows = append(slices.Clone(p.Follows), "dim") }),
			},
			allWhen(onSphere, curveSamples, repeats.byDefault("4"), testPoints.byDefault("512"), seed),
			[]Param{
				radialFamily.with(func(p *Param) {
					p.Name, p.Group, p.Help = "teacher", teacherGroup, "The covariance of the random field that is to be learned. It sets the field’s smoothness."
				}),
				length.auto(lengthRule, "dim", "points").with(func(p *Param) { p.Name, p.Group, p.Applies = "teacher-length", teacherGroup, nil }),
				nu.with(func(p *Param) { p.Name, p.Group, p.Applies = "teacher-nu", teacherGroup, is("teacher", "matern") }),
				{
					Name: "teacher-dim", Label: "Coordinates seen", Group: teacherGroup, Kind: Integer, Min: 1, Max: 1001, Slider: [2]float64{1, 8}, Applies: onSphere,
					Help: "The teacher depends on only this many coordinates, while the student sees them all.", Auto: "all", Follows: []string{"dim"},
				},
				radialFamily, length.auto(lengthRule, "dim", "points"), nu, ridge.byDefault("0").when(onSphere).with(func(p *Param) { p.Slider = [2]float64{1e-10, 1} }),
			}),
		Presets: []Preset{
			{"Laplace teacher", ""},
			{"The curse: 1/d", "compare=dim=2&compare=dim=3&compare=dim=4&compare=dim=8"},
			{"Gaussian teacher: 2 + 2/d", "teacher=gaussian&compare=dim=2&compare=dim=3&compare=dim=4&compare=dim=8"},
			{"Matérn teachers", "dim=1&teacher=matern&compare=teacher-nu=0.5&compare=teacher-nu=1&compare=teacher-nu=2&compare=teacher-nu=4"},
			{"On the lattice", "points=lattice&dim=2&teacher=matern&compare=teacher-nu=0.5&compare=teacher-nu=1&compare=teacher-nu=2&compare=teacher-nu=4"},
			{"Inside the RKHS", "teacher=matern&teacher-nu=2.5"},
			{"Hidden invariance", "dim=4&teacher=matern&teacher-nu=0.5&compare=teacher-dim=1&compare=teacher-dim=2&compare=teacher-dim=3&compare=teacher-dim=5"},
		},
	}
}

type lessonJob struct {
	Lesson                   scaling.Lesson
	Sizes                    []int
	Dim, Tests, Seed, Repeat int
}

var lessonTask = work.Define("lesson", func(ctx context.Context, _ *work.Memory, job lessonJob) (t trial, err error) {
	sphere := symmetry.Sphere{Dim: job.Dim + 1}
	train := sphere.Sample(stream(job.Seed, "data", job.Repeat), job.Sizes[len(job.Sizes)-1])
	errors, err := job.Lesson.Errors(ctx, train, sphere.Sample(stream(job.Seed, "test", job.Repeat), job.Tests), job.Sizes)
	t.Errors = mapOver(errors, func(e []float64) float64 { return stat.Mean(e, nil) })
	return t.ended(err)
})

var radialNames = map[kernel.Family]string{kernel.Gaussian: "Gaussian", kernel.Laplace: "Laplace", kernel.Matern: "Matérn"}

func radialName(k kernel.Kernel) string {
	if k.Family == kernel.Matern {
		return "Matérn " + chart.Number(k.Nu)
	}
	return radialNames[k.Family]
}

func runTeacherStudent(r *run) error {
	d, usual := r.int("dim"), 0.5
	if onSphere(r.Values) {
		usual = float64(d)
	}
	r.orElse("length", usual)
	student, err := r.kernel(d)
	if err != nil {
		return err
	}
	teacher := kernel.Kernel{Family: kernel.Family(r.Values.Text("teacher")), Length: r.orElse("teacher-length", usual), Nu: r.Float("teacher-nu")}
	if !onSphere(r.Values) {
		return r.runLattice(teacher, student)
	}
	seen := int(r.orElse("teacher-dim", float64(d+1)))
	if seen > d+1 {
		return blame("teacher-dim", "teacher-dim is %d, and a %d-sphere has only %d coordinates", seen, d, d+1)
	}
	sizes, err := r.halvings(int(r.orElse("samples", 1024)))
	if err != nil {
		return err
	}
	n := float64(sizes[len(sizes)-1])
	r.resolve("samples", n)
	if err := r.expect(r.Float("repeats") * n * n * (n/3 + 4*r.Float("test-points"))); err != nil {
		return err
	}
	lesson := scaling.Lesson{Teacher: teacher, Student: student, Seen: seen, Ridge: r.Float("ridge")}
	return runTrials(r, lessonTask, func(repeat int) lessonJob {
		return lessonJob{lesson, sizes, d, r.int("test-points"), r.int("seed"), repeat}
	}, func(trials []trial) { r.drawLesson(teacher, student, sizes, trials, scaling.ErrorFloor) })
}

func (r *run) runLattice(teacher, student kernel.Kernel) error {
	d := r.int("dim")
	switch {
	case d > scaling.MaxLatticeDim:
		return blame("dim", "dim is at most %d on the lattice", scaling.MaxLatticeDim)
	case student.Family == kernel.Gaussian:
		return blame("kernel", "the lattice needs a Laplace or Matérn kernel as the student: a Gaussian’s spectrum underflows")
	case student.Family == kernel.Matern && student.Nu > 8:
		return blame("nu", "nu is at most 8 on the lattice")
	case teacher.Family == kernel.Matern && teacher.Nu > 8:
		return blame("teacher-nu", "teacher-nu is at most 8 on the lattice")
	}
	sizes := r.ints("sizes")
	if sizes == nil {
		sizes = [][]int{1: {128, 256, 512, 1024}, 2: {256, 529, 1024, 2025}, 3: {216, 512, 1000, 1728}}[d]
	}
	r.resolveInts("sizes", sizes)
	var t trial
	for _, n := range sizes {
		m := math.Round(math.Pow(float64(n), 1/float64(d)))
		if math.Pow(m, float64(d)) != float64(n) {
			return blame("sizes", "on the lattice sizes must be whole numbers to the power %d, such as %.0f, not %d", d, math.Pow(m, float64(d)), n)
		}
		if m*min(teacher.Length, student.Length) < 1 {
			return blame("sizes", "a lattice of %d points is coarser than the kernels’ length; use larger sizes or lengths", n)
		}
		e, err := scaling.LatticeError(r.ctx, teacher, student, d, int(m))
		if err != nil {
			return err
		}
		t.Errors = append(t.Errors, e)
	}
	r.drawLesson(teacher, student, sizes, []trial{t}, 0)
	return nil
}

func (r *run) drawLesson(teacher, student kernel.Kernel, sizes []int, trials []trial, floor float64) {
	d := r.int("dim")
	p, branch := scaling.Predict(teacher, student, d), "the student is too rough"
	if p.DataLimited {
		branch = "the data sets the limit"
	}
	if math.IsInf(p.Beta, 1) {
		p.Beta, branch = nan, "no power law"
		r.caveats = append(r.caveats, "Between a Gaussian teacher and student the error falls faster than any power, so there is no predicted exponent.")
	}
	c := r.drawCurve(fmt.Sprintf("%s teacher, %s student, d = %d", radialName(teacher), radialName(student), d), "Mean squared error", sizes, trials, floor, p.Beta)
	inside := map[bool]string{true: "yes", false: "no"}[p.InRKHS]
	r.set("predicted_beta", p.Beta)
	r.set("smoothness", teacher.Smoothness())
	r.set("branch", map[bool]float64{true: 1, false: 2}[p.DataLimited])
	r.set("in_rkhs", map[bool]float64{true: 1}[p.InRKHS])
	r.addColumn(predictedTerm, chart.Number(p.Beta))
	r.addColumn(Term{"Branch", "Which term of min(α_T − d, 2α_S) is the smaller. On the first, every smooth enough student does equally well."}, branch)
	r.addColumn(Term{"Smoothness", "How many derivatives the teacher’s fields have, in mean square: (α_T − d)/2."}, chart.Number(teacher.Smoothness()))
	r.addColumn(Term{"In RKHS", "Whether the teacher’s fields lie in the student’s reproducing kernel Hilbert space, which needs α_T > α_S + d."}, inside)
	if teacher.Family == kernel.Gaussian {
		r.note("A Gaussian teacher is infinitely smooth, so smoothness has no finite value.")
	}
	if c.fitted && !math.IsNaN(p.Beta) {
		r.Detail = fmt.Sprintf("For infinitely many samples the theory gives %s: %s. The formula is proved on the lattice, and conjectured for random points.", chart.Number(p.Beta), branch)
		if math.Abs(c.law.Beta-p.Beta) > 3*c.law.Error() {
			r.note("Measurement and limit differ by more than noise: the formula needs neighbours much closer than the length, and they close in only as n^(−1/d).")
		}
	}
	if p.Tied {
		r.note("The two branches tie here, which adds a factor ln n, so the fit stays under the prediction.")
	}
	if r.active("ridge") != "" && r.Float("ridge") > 0 {
		r.note("The prediction is for ridge 0.")
	}
}
