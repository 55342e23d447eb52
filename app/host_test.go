package app

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"kernelscope/core/disk"
	"kernelscope/core/param"
	"kernelscope/core/report"
	"kernelscope/core/study"
	"kernelscope/core/study/catalogue"
	"kernelscope/core/table"
)

// host runs studies in this process, and keeps datasets in memory. What it leaves to the embedded interface, these
// tests do not call.
type host struct {
	Host
	session *study.Session
	history []string
	runs    atomic.Int32

	lock     sync.Mutex
	datasets []Dataset // from the newest
	contents map[string][]table.File
}

func newHost() *host {
	h := &host{session: disk.NewSession(disk.Library{}, 2, 1<<28), contents: map[string][]table.File{}}
	h.session.Library = h
	return h
}

func (h *host) Run(ctx context.Context, request param.Request, observer study.Observer) (*report.Result, error) {
	h.runs.Add(1)
	sent, err := catalogue.All.ParseLink(request.Link()) // as it travels to a worker
	if err != nil {
		return nil, err
	}
	return h.session.Run(ctx, sent, observer)
}

func (h *host) SetAddress(fragment string, push bool) {
	if !push {
		h.history = h.history[:len(h.history)-1]
	}
	h.history = append(h.history, fragment)
}

func (h *host) Release() {}

func (h *host) Find(ctx context.Context, name, checksum string) (study.Source, error) {
	if checksum == "" {
		return disk.Library{}.Find(ctx, name, checksum)
	}
	h.lock.Lock()
	defer h.lock.Unlock()
	files := h.contents[checksum]
	if files == nil {
		return study.Source{}, &study.MissingError{Reason: "It is not here."}
	}
	return study.Source{Title: name, Checksum: checksum, Files: func(context.Context) ([]table.File, error) { return files, nil }}, nil
}

func (h *host) Datasets() ([]Dataset, string) {
	h.lock.Lock()
	defer h.lock.Unlock()
	datasets := slices.Clone(h.datasets)
	Distinguish(datasets)
	return datasets, ""
}

func (h *host) AddFile(name string, content []byte) (Dataset, error) {
	h.lock.Lock()
	defer h.lock.Unlock()
	files := []table.File{{Name: name, Data: content}}
	d := Dataset{ID: table.Checksum(files), Name: name, Files: []string{name}, IsModel: table.EndsAsModel(content)}
	if h.contents[d.ID] == nil {
		h.datasets, h.contents[d.ID] = slices.Insert(h.datasets, 0, d), files
	}
	return d, nil
}

func (h *host) Update(id string, change func(*Dataset)) error {
	h.lock.Lock()
	defer h.lock.Unlock()
	change(&h.datasets[slices.IndexFunc(h.datasets, func(d Dataset) bool { return d.ID == id })])
	return nil
}
