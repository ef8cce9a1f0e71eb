package shop;

import java.nio.file.Path;
import java.time.Duration;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;

public class Work {
  @Name("shop.Order")
  static class Order extends Event {
    String note;
    @DataAmount long payload;
  }

  static final Object lock = new Object();
  static volatile Object kept;

  static long mix(long x) {
    return (x ^ x >>> 7) * 0x9E3779B97F4A7C15L % 1000003;
  }

  static void spin() {
    long x = 1;
    for (int i = 0; i < 40_000_000; i++) x = mix(x + i);
    kept = x;
  }

  static void allocate() {
    for (int i = 0; i < 2000; i++) kept = new byte[10_000];
  }

  static void order(long payload) {
    Order order = new Order();
    order.note = "not for the profile";
    order.payload = payload;
    order.commit();
  }

  static void waitForLock() {
    synchronized (lock) {
      order(100);
    }
  }

  public static void main(String[] args) throws Exception {
    try (Recording recording = new Recording()) {
      recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(10));
      recording.enable("jdk.ActiveSetting");
      recording.enable("jdk.InitialEnvironmentVariable");
      for (String name : new String[] {"ObjectAllocationSample", "ObjectAllocationInNewTLAB",
          "ObjectAllocationOutsideTLAB", "JavaMonitorEnter", "ThreadSleep"}) {
        recording.enable("jdk." + name).withStackTrace();
      }
      recording.start();
      spin();
      allocate();
      order(20);
      Thread other = new Thread(Work::waitForLock, "gr\u00f6\u00dfe-\u5de5\ud83d\ude00");
      synchronized (lock) {
        other.start();
        Thread.sleep(200);
      }
      other.join();
      recording.stop();
      recording.dump(Path.of(args[0]));
    }
  }
}
