public class Spin {
  static volatile Object kept;

  public static void main(String[] args) {
    long x = 1;
    for (int i = 0; i < 60_000_000; i++) x = (x * 31 + i) % 1000003;
    kept = x;
  }
}
