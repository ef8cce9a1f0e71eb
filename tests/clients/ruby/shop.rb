# frozen_string_literal: true

# The shop, sampled by rbspy. See ../README.md for what a workload does.

require 'fiddle'

PR_SET_PTRACER = 0x59616d61
PR_SET_PTRACER_ANY = -1

# Where Yama is on, only a parent may trace a process that has not said otherwise.
def allow_tracing
  prctl = Fiddle::Function.new(Fiddle::Handle::DEFAULT['prctl'], [Fiddle::TYPE_LONG] * 2, Fiddle::TYPE_INT)
  prctl.call(PR_SET_PTRACER, PR_SET_PTRACER_ANY)
end

def times_stopped = File.read('/proc/self/status')[/^voluntary_ctxt_switches:\s*(\d+)/, 1].to_i

# rbspy takes a while to attach. From then on it stops the process for each sample.
def wait_until_sampled
  enough = times_stopped + 10
  10_000.times { nil } while times_stopped < enough
end

def cpu_seconds = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)

def wall_seconds = Process.clock_gettime(Process::CLOCK_MONOTONIC)

def checksum(deadline)
  sum = 0
  10_000.times { |i| sum = ((sum * 31) + i) % 65_521 } while cpu_seconds < deadline
  sum
end

def checkout
  cpu = cpu_seconds
  wall = wall_seconds
  checksum(cpu + 1)
  puts "#{cpu_seconds - cpu} #{wall_seconds - wall}"
end

allow_tracing
Process.setproctitle('shop') # Tells the test that rbspy may start.
$stdout.sync = true
$stdin.each_line do
  wait_until_sampled
  checkout
end
