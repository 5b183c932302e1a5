// An agent on the official Go SDK.
package main

import (
	"context"
	"fmt"
	"iter"
	"log"
	"net"
	"net/http"
	"sync/atomic"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
)

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	origin := "http://" + listener.Addr().String()

	card := &a2a.AgentCard{
		Name:               "Greeter",
		Description:        "Says hello.",
		Version:            "1.0.0",
		DefaultInputModes:  []string{"text/plain"},
		DefaultOutputModes: []string{"text/plain"},
		Skills:             []a2a.AgentSkill{{ID: "greet", Name: "Greet", Description: "Says hello.", Tags: []string{"greeting"}}},
		SupportedInterfaces: []*a2a.AgentInterface{
			a2a.NewAgentInterface(origin+"/rpc", a2a.TransportProtocolJSONRPC),
			a2a.NewAgentInterface(origin+"/rest", a2a.TransportProtocolHTTPJSON),
		},
	}

	var executions atomic.Int64
	handler := a2asrv.NewHandler(a2asrv.AgentExecutorFunc(
		func(context.Context, *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
			executions.Add(1)
			return func(yield func(a2a.Event, error) bool) {
				yield(a2a.NewMessage(a2a.MessageRoleAgent, a2a.NewTextPart("Hello")), nil)
			}
		}))

	mux := http.NewServeMux()
	mux.HandleFunc("/executions", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, executions.Load()) })
	mux.Handle(a2asrv.WellKnownAgentCardPath, a2asrv.NewStaticAgentCardHandler(card))
	mux.Handle("/rpc", a2asrv.NewJSONRPCHandler(handler))
	mux.Handle("/rest/", http.StripPrefix("/rest", a2asrv.NewRESTHandler(handler)))

	fmt.Println(origin)
	log.Fatal(http.Serve(listener, mux))
}
