module github.com/devicemcp/devicemcp/tools

go 1.26.0
