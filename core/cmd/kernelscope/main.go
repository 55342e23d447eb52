// Command kernelscope runs the same studies as the page.
package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"kernelscope/core/disk"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/catalogue"
	"kernelscope/core/study/fitting"
	"kernelscope/core/table"
)

// The Makefile sets these. datasets is the folder that it was given as DATASETS.
var version, datasets = "dev", ""

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	go func() { // a second interrupt ends the process at once
		<-ctx.Done()
		stop()
	}()
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run returns the exit status: 2 for bad input, 130 after an interrupt.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		return 130
	default:
		root.PrintErrln("kernelscope:", report.Printable(strings.Join(strings.Fields(err.Error()), " ")))
		return 2
	}
}

type options struct {
	json            bool
	csv, svg, save  string
	figure          string
	workers, memory int
}

func newRoot() *cobra.Command {
	var o options
	root := &cobra.Command{
		Use: "kernelscope", Version: version, SilenceUsage: true, SilenceErrors: true,
		Short: "How many samples does a kernel, or an infinitely wide network, need?",
	}
	flags := root.PersistentFlags()
	flags.BoolVar(&o.json, "json", false, "print the whole result as JSON")
	flags.StringVar(&o.csv, "csv", "", "print this `table` as CSV")
	flags.StringVar(&o.svg, "svg", "", "write the figure to this `file`")
	flags.StringVar(&o.save, "save", "", "for fit: write the model, which holds the training rows, to this `file`")
	flags.StringVar(&o.figure, param.Figure, "1", "which figure --svg writes: its `number` or its name")
	for _, p := range param.LookParams {
		flags.String(p.Name, "", "for --svg: "+usage(p))
	}
	flags.IntVar(&o.workers, "workers", runtime.GOMAXPROCS(0), "workers to compute with")
	flags.IntVar(&o.memory, "memory", 1200, "`megabytes` for kernel matrices and their factors")
	root.MarkFlagsMutuallyExclusive("json", "csv")
	cobra.EnableCommandSorting = false
	for _, s := range catalogue.All {
		root.AddCommand(studyCommand(s, &o))
	}
	root.AddCommand(&cobra.Command{
		Use: "open LINK", Short: "Replay a link copied from the page.", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := catalogue.All.ParseLink(args[0])
			if err != nil {
				return err
			}
			return o.execute(cmd, request)
		},
	})
	return root
}

func usage(p param.Spec) string {
	help := p.Help
	if allowed := p.Range(); allowed != "" {
		help += " (" + allowed + ")"
	}
	if p.Auto != "" {
		help += " (default: " + p.Auto + ")"
	}
	return help
}

// withLook lets the flags say which figure is written and how, in place of what a link says.
func (o *options) withLook(cmd *cobra.Command, request param.Request) (param.Request, error) {
	if cmd.Flags().Changed(param.Figure) {
		request.Figure = o.figure
	}
	if number, err := strconv.Atoi(o.figure); err == nil && number < 1 {
		return request, errors.New("figure counts from 1")
	}
	for _, p := range param.LookParams {
		if flag := cmd.Flags().Lookup(p.Name); flag.Changed {
			request = request.WithLook(request.Shown(), p.Name, flag.Value.String())
		}
	}
	_, err := request.Look(request.Shown()).Values()
	return request, err
}

func studyCommand(s *study.Study, o *options) *cobra.Command {
	cmd := &cobra.Command{Use: s.Name, Short: s.About, Args: cobra.NoArgs}
	flags := cmd.Flags()
	flags.SortFlags = false
	defaults, _ := s.Request().Values() // there is nothing in it to be wrong
	for _, p := range s.Params {
		if p.Kind == param.Flag {
			flags.Bool(p.Name, false, usage(p))
		} else {
			flags.String(p.Name, defaults.Text(p.Name), usage(p))
		}
		if p.Kind == param.Choice {
			_ = cmd.RegisterFlagCompletionFunc(p.Name, cobra.FixedCompletions(p.Values(), cobra.ShellCompDirectiveNoFileComp)) // the flag exists
		}
	}
	compare := flags.StringArray(param.Compare, nil, param.CompareHelp)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		request := s.Request()
		request.Compare = *compare
		for _, p := range s.Params {
			if flag := flags.Lookup(p.Name); flag.Changed {
				request.Given[p.Name] = flag.Value.String()
			}
		}
		return o.execute(cmd, request)
	}
	return cmd
}

func (o *options) execute(cmd *cobra.Command, request param.Request) error {
	if o.workers < 1 || o.workers > 1024 || o.memory < 16 || o.memory > 1<<20 {
		return errors.New("workers must be from 1 to 1024, and memory from 16 to 1048576")
	}
	request, err := o.withLook(cmd, request)
	if err != nil {
		return err
	}
	if o.save != "" {
		if request.Study != fitting.Fit.Name {
			return errors.New("save takes the model of a fit, and " + request.Study + " makes none")
		}
		if request.Compare != nil {
			return errors.New("save takes the model of one fit, without compare")
		}
		request = request.Assigning(fitting.KeepModel.Name, table.Yes)
	}
	library := disk.Library{Optional: cmp.Or(os.Getenv("KERNELSCOPE_DATASETS"), datasets)}
	files := o.outputFiles(cmd.ErrOrStderr(), request)
	if err := files.check(library, request); err != nil {
		return err
	}
	runtime.GOMAXPROCS(min(o.workers, runtime.GOMAXPROCS(0)))
	defer runtime.KeepAlive(paceCollections(o.memory << 20))
	session := disk.NewSession(library, o.workers, o.memory<<20)
	bar := newBar(cmd.ErrOrStderr())
	result, err := session.Run(cmd.Context(), request, study.Observer{Progress: bar.show})
	bar.clear()
	if err != nil {
		return err
	}
	unwritten := files.write(result) // files come first, since a closed pipe ends the process
	unprinted := o.print(cmd.OutOrStdout(), cmd.ErrOrStderr(), result)
	return inOneMessage(unwritten, unprinted)
}

// paceCollections keeps garbage to a modest share of the budget. It returns a ballast, which is never touched and so
// takes no memory, and which spares a short run the collections of a heap that only grows.
func paceCollections(budget int) (ballast []byte) {
	const garbagePercent, largestBallast = 30, 1280 << 20
	debug.SetGCPercent(garbagePercent)
	return make([]byte, min(budget, largestBallast))
}
