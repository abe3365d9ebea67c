package main

import (
	"context"
	"fmt"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/device/simulator"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/preview"
	"github.com/devicemcp/devicemcp/shared/cli"
)

func simulate(ctx context.Context, inv *invocation) error {
	listen := inv.Flags.String("listen", "127.0.0.1:1337", "the `ADDRESS` to listen on")
	paper := inv.Flags.String("paper", "", "a `PNG` that shows the ink whenever a client has left")
	speed := inv.Flags.Float64("speed", 1, "times faster than an arm; 0 takes no time")
	dropEvery := inv.Flags.Int("drop-every", 0, "drop the link at every `N`th command")
	_, s, err := begin(inv, 0, 0)
	if err != nil {
		return err
	} else if valid := *speed >= 0 && *dropEvery >= 0; !valid {
		return cli.Usagef("--speed and --drop-every cannot be negative")
	}
	sim, err := simulator.Start(*listen, simulator.Options{
		Speed: *speed,
		Fault: func(n int, _ string) simulator.Fault {
			if *dropEvery > 0 && (n+1)%*dropEvery == 0 {
				return simulator.DropAfter
			}
			return simulator.None
		},
		OnIdle: func(sim *simulator.Sim) {
			if *paper == "" {
				return
			}
			if err := savePicture(
				inv,
				s.Pen.Ink(s.Arm.Page(), preview.Marks{Strokes: s.Arm.OnPage(motion.Program{Strokes: sim.Ink()})}),
				*paper,
			); err != nil {
				fmt.Fprintln(inv.Stderr, err)
			}
		},
	})
	if err != nil {
		return err
	}
	defer sim.Close()
	fmt.Fprintf(
		inv.Stdout,
		"A simulated Line-us is listening until Ctrl-C. Use it with LINEUS_HOST=%s LINEUS_PORT=%d\n",
		sim.Addr().IP,
		sim.Addr().Port,
	)
	<-ctx.Done()
	return nil
}
