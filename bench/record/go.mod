module ingle/bench/record

go 1.19
