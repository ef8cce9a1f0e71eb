#include "compare/family.h"

#include <gtest/gtest.h>

namespace ingle {
namespace {

bool are_kin(std::string_view a, std::string_view b) {
  return split_name(without_clone_marks(a)).family == split_name(without_clone_marks(b)).family;
}

TEST(Family, LeavesOutWhatChangesWithoutTheCode) {
  EXPECT_TRUE(are_kin("shop.Serve.func1.2", "shop.Serve.func12.1"));
  EXPECT_TRUE(are_kin("shop.Serve.gowrap1", "shop.Serve.gowrap2"));
  EXPECT_TRUE(are_kin("f(int)::{lambda(int)#1}::operator()", "f(int)::{lambda(int)#2}::operator() [clone .cold]"));
  EXPECT_TRUE(are_kin("pack", "pack.constprop.0.isra.0.cold"));
  EXPECT_TRUE(are_kin("shop::pay::h27558bf39d71f1a9", "shop::pay::hcca4a832212fba3d"));
  EXPECT_TRUE(are_kin("Shop.lambda$pay$0", "Shop.lambda$pay$11_[j]"));
  EXPECT_TRUE(are_kin("Shop$$Lambda$8+0x00007f90680a/715521683.run", "Shop$$Lambda$9+0x00007f58b8c4/15452.run"));
  EXPECT_TRUE(are_kin("Shop$$Lambda/0x00007f90680a.run", "Shop$$Lambda/0x00007f58b8c4.run"));
  EXPECT_TRUE(are_kin("Shop$$EnhancerBySpringCGLIB$$a41b09fe.pay", "Shop$$EnhancerBySpringCGLIB$$7c00de12.pay"));
  EXPECT_TRUE(are_kin("#solve#41", "#solve#57"));
  EXPECT_EQ(split_name("shop.Serve.func12.3").ordinals, (std::vector<int64_t>{12, 3}));
}

TEST(Family, KeepsNumbersThatAreNames) {
  EXPECT_FALSE(are_kin("crypto/sha256.Sum", "crypto/sha512.Sum"));
  EXPECT_FALSE(are_kin("shop.stage1", "shop.stage2"));
  EXPECT_FALSE(are_kin("libc.so.6+0x2a1c0", "libc.so.6+0x2a1d0"));
  EXPECT_FALSE(are_kin("std::array<int, 3>::fill", "std::array<int, 4>::fill"));
  EXPECT_FALSE(are_kin("example.com/cache.cold", "example.com/cache"));
}

TEST(Family, OfAFileOutlastsABuildAndASession) {
  EXPECT_EQ(file_family("/a/main.cd418f2a.js"), file_family("https://b/main.7a6591d5.js?v=2"));
  EXPECT_EQ(file_family("app-BxK3a9Qz.js"), file_family("app-D7fGh2Lm.js"));
  EXPECT_EQ(file_family("./REPL[20]"), file_family("REPL[21]"));
  EXPECT_EQ(file_family("/tmp/ipykernel_7/2214.py"), file_family("/tmp/ipykernel_9/981.py"));
  EXPECT_EQ(file_family("<ipython-input-3-5d1b7a0c44e2>"), file_family("<ipython-input-9-0aa1c3b2e7d4>"));
  EXPECT_NE(file_family("json/__init__.py"), file_family("http/__init__.py"));
  EXPECT_NE(file_family("base64.py"), file_family("base32.py"));
}

}  // namespace
}  // namespace ingle
