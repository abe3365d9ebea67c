package hands_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/devicemcp/devicemcp/hands"
)

// simulated returns settings for the simulated desktop that keep all files in a
// scratch folder. Leave Config.Env out to drive the real one.
func simulated() (env []string, cleanUp func()) {
	dir, err := os.MkdirTemp("", "hands")
	if err != nil {
		log.Fatal(err)
	}
	return []string{
		"HANDS_DRIVER=fake", "HANDS_DIR=" + dir,
		"HANDS_SECURITY__AUDIT_PATH=" + dir + "/audit.jsonl", "HANDS_SECURITY__KILL_SWITCH_PATH=" + dir + "/KILL",
	}, func() { _ = os.RemoveAll(dir) }
}

type appArgs struct {
	App string `json:"app"`
}

func Example() {
	ctx := context.Background()
	env, cleanUp := simulated()
	defer cleanUp()
	h, err := hands.New(ctx, hands.Config{Env: env})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()

	result, err := h.Dispatch(ctx, "app_open", appArgs{"Notes"})
	var opened struct{ Window struct{ Title string } }
	if err != nil || result.Decode(&opened) != nil {
		log.Fatal(string(result.Envelope))
	}
	fmt.Println(opened.Window.Title)

	_, err = h.Dispatch(ctx, "app_open", appArgs{"Passwords"})
	if refusal, ok := errors.AsType[*hands.Error](err); ok {
		fmt.Println(refusal.Code)
	}
	// Output:
	// Notes
	// POLICY_DENIED
}

func ExampleRegister() {
	ctx := context.Background()
	env, cleanUp := simulated()
	defer cleanUp()
	h, err := hands.New(ctx, hands.Config{Env: env, Confirm: func(_ context.Context, q hands.Question) (bool, error) {
		fmt.Println("asked about", q.Tool)
		return true, nil
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()

	type note struct {
		Text string `json:"text" max:"500" desc:"What to note down."`
	}
	type noted struct {
		Chars int `json:"chars_typed"`
	}
	tool := hands.Tool{Name: "take_note", Description: "Types a note into Notes.", Class: hands.Sensitive}
	err = hands.Register(h, tool, func(ctx context.Context, desktop hands.Desktop, in note) (out noted, err error) {
		if _, err := desktop.Dispatch(ctx, "app_open", appArgs{"Notes"}); err != nil {
			return out, err
		}
		result, err := desktop.Dispatch(ctx, "keyboard_type", in)
		if err == nil {
			err = result.Decode(&out)
		}
		return out, err
	})
	if err != nil {
		log.Fatal(err)
	}

	result, err := h.Dispatch(ctx, "take_note", note{"Buy bread"})
	var out noted
	if err != nil || result.Decode(&out) != nil {
		log.Fatal(string(result.Envelope))
	}
	fmt.Println(out.Chars)
	// Output:
	// asked about take_note
	// 9
}

func ExampleHands_Serve() {
	os.Exit(hands.Main(func() int {
		ctx := context.Background()
		h, err := hands.New(ctx, hands.Config{})
		if err == nil {
			err = h.Serve(ctx, os.Stdin, os.Stdout)
		}
		if err != nil {
			log.Print(err)
			return 1
		}
		return 0
	}))
}
