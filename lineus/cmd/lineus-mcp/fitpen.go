package main

import (
	"context"
	"fmt"

	"github.com/devicemcp/devicemcp/lineus/internal/device/driver"
)

func fitPen(ctx context.Context, inv *invocation) error {
	_, s, err := begin(inv, 0, 0)
	if err != nil {
		return err
	}
	return atArm(ctx, inv, s, func(d desk) error { return d.fitPen(ctx) })
}

// fitPen leads the person through setting a pen's height. It ends with the holder up.
func (d desk) fitPen(ctx context.Context) error {
	if err := d.Jobs.AtRest(ctx); err != nil {
		return err
	}
	if err := d.Driver.FitPen(ctx, false); err != nil {
		return err
	}
	if _, ok := d.keyboard.ask(ctx, driver.FittingAdvice+" Then press Enter to lower the holder."); !ok {
		return nil
	}
	err := d.Driver.FitPen(ctx, true)
	if err == nil {
		d.keyboard.ask(ctx, driver.LoweredAdvice+" Then press Enter to lift it.")
	}
	lifting, cancel := context.WithTimeout(context.WithoutCancel(ctx), liftTime)
	defer cancel()
	if err := d.Driver.FitPen(lifting, false); err != nil {
		return fmt.Errorf("the holder could not be lifted: %w", err)
	}
	if err == nil {
		fmt.Fprintln(d.Stdout, "The holder is up. The nib should clear the paper; take the scrap away.")
	}
	return err
}
