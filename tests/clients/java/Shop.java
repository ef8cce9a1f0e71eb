import io.pyroscope.labels.v2.LabelsSet;
import io.pyroscope.labels.v2.Pyroscope;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;

/** The shop, profiled by Pyroscope's Java agent. See ../README.md for what a workload does. */
final class Shop {
  private static long sum;
  private static byte[] buffer;

  public static void main(String[] arguments) {
    new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
        .lines()
        .forEach(line -> handle());
  }

  private static void handle() {
    Pyroscope.LabelsWrapper.run(new LabelsSet("endpoint", "checkout"), Shop::checkout);
  }

  private static void checkout() {
    fillBuffers();
    long cpu = threadNanos();
    long wall = System.nanoTime();
    checksum(cpu + 1_000_000_000);
    System.out.println((threadNanos() - cpu) / 1e9 + " " + (System.nanoTime() - wall) / 1e9);
  }

  private static long threadNanos() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }

  private static void checksum(long until) {
    while (threadNanos() < until) {
      for (int i = 0; i < 1_000_000; i++) {
        sum = sum * 31 + i;
      }
    }
  }

  /** Allocates 64 MiB, in pieces so large that each is sampled. */
  private static void fillBuffers() {
    for (int i = 0; i < 8; i++) {
      buffer = new byte[8 << 20];
    }
  }
}
