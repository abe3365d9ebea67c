module github.com/devicemcp/devicemcp/hands

go 1.26.0

require (
	github.com/dlclark/regexp2/v2 v2.13.3 // indirect
	github.com/ebitengine/purego v0.11.3 // indirect
	github.com/gobwas/glob v1.1.0 // indirect
	github.com/godbus/dbus/v5 v5.2.4 // indirect
	github.com/jezek/xgb v1.1.1 // indirect
	golang.org/x/sys v0.27.0 // indirect
)
