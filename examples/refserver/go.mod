module ingle.example/refserver

go 1.19
