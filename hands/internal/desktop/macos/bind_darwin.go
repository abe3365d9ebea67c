package macos

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"
	"github.com/ebitengine/purego/objc"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// The main goroutine must stay on the main thread.
func init() { runtime.LockOSThread() }

var (
	mainJobs    = make(chan func())
	mainRunning atomic.Bool
	loaded      atomic.Pointer[System]
)

// Main runs the program beside the main run loop, without which AppKit's list
// of running apps freezes.
func Main(run func() int) int {
	mainRunning.Store(true)
	status := make(chan int)
	go func() { status <- run() }()
	for turn := time.NewTicker(25 * time.Millisecond); ; {
		select {
		case code := <-status:
			return code
		case job := <-mainJobs:
			job()
		case <-turn.C:
			if s := loaded.Load(); s != nil {
				pool := s.PoolPush()
				s.CFRunLoopRunInMode(s.Constant("kCFRunLoopDefaultMode"), 0, false)
				s.PoolPop(pool)
			}
		}
	}
}

func onMain(fn func()) {
	done := make(chan struct{})
	mainJobs <- func() { defer close(done); fn() }
	<-done
}

// Load binds the table to the system's frameworks, once.
var Load = sync.OnceValues(func() (s *System, err error) {
	if !mainRunning.Load() {
		return nil, desktop.Errorf(desktop.ErrUnavailable, "the main thread's run loop is not running").
			WithFix("Wrap the program's main in hands.Main.")
	}
	onMain(func() {
		s, err = bind()
		if err == nil {
			s.CGMainDisplayID() // ScreenCaptureKit aborts unless CoreGraphics was used first
			s.Send(s.Class("NSWorkspace"), s.Selector("sharedWorkspace"), 0, 0, 0)
			loaded.Store(s)
		}
	})
	return s, err
})

func bind() (*System, error) {
	frameworks := []string{
		"CoreFoundation", "CoreGraphics", "ApplicationServices", "Carbon", "AppKit", "Vision", "ScreenCaptureKit",
	}
	for _, name := range frameworks {
		path := fmt.Sprintf("/System/Library/Frameworks/%s.framework/%[1]s", name)
		if _, err := purego.Dlopen(path, purego.RTLD_GLOBAL|purego.RTLD_LAZY); err != nil {
			return nil, desktop.Errorf(desktop.ErrUnavailable, "cannot load %s: %v", name, err).
				WithFix("macOS 13 or later is needed.")
		}
	}
	s := &System{GetRect: getRect, Constant: constant, Block: block, OnMain: onMain, Run: run}
	for field, value := range reflect.ValueOf(s).Elem().Fields() {
		name := cmp.Or(field.Tag.Get("c"), field.Name)
		if name == "-" {
			continue
		}
		if address, err := purego.Dlsym(purego.RTLD_DEFAULT, name); err == nil {
			purego.RegisterFunc(value.Addr().Interface(), address)
		} else if field.Tag.Get("optional") == "" {
			return nil, desktop.Errorf(desktop.ErrUnavailable, "this macOS lacks %s", name)
		}
	}
	return s, nil
}

func getRect(receiver, selector Ref) Rect {
	return objc.Send[Rect](objc.ID(receiver), objc.SEL(selector))
}

var constants sync.Map // searching every framework is slow

func constant(name string) Ref {
	if value, ok := constants.Load(name); ok {
		return value.(Ref)
	}
	address, err := purego.Dlsym(purego.RTLD_DEFAULT, name)
	if err != nil {
		panic(err)
	}
	value := **(**Ref)(unsafe.Pointer(&address))
	constants.Store(name, value)
	return value
}

func block(fn func(result, failure Ref)) (Ref, func()) {
	b := objc.NewBlock(func(_ objc.Block, result, failure objc.ID) { fn(Ref(result), Ref(failure)) })
	return Ref(b), b.Release
}

func run(ctx context.Context, program string, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, program, args...).Output()
	return string(out), err
}
