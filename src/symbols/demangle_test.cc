#include "symbols/demangle.h"

#include <gtest/gtest.h>

#include "profile/profile_builder.h"
#include "profile/testing/stacks.h"
#include "symbols/short_name.h"

namespace ingle {
namespace {

std::string readable(std::string_view name) { return demangle(name).value_or("(unchanged)"); }

std::string repeated(std::string_view part, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += part;
  return text;
}

TEST(Demangle, ReadsCxx) {
  EXPECT_EQ(readable("_ZN3app5parseEPKci"), "app::parse(char const*, int)");
  EXPECT_EQ(readable("__ZN3app5parseEv"), "app::parse()");
  EXPECT_EQ(readable("_Z3maxIiET_S0_S0_"), "max<int>(int, int)");
  EXPECT_EQ(readable("_ZNKSt8functionIFiiEEclEi"), "std::function<int (int)>::operator()(int) const");
  EXPECT_EQ(readable("_Z1fIiEN2ifIXsr3hasIT_EE5valueEvE4typeEv"), "f<int>()");
  EXPECT_EQ(readable("_Z1f" + repeated("Pi", 1000)), "f(" + repeated("int*, ", 999) + "int*)");
}

TEST(Demangle, KeepsSuffixes) {
  EXPECT_EQ(readable("_Z4scanv.isra.0.cold"), "scan() [clone .isra.0] [clone .cold]");
  EXPECT_EQ(readable("_Znwm@plt"), "operator new(unsigned long)@plt");
  EXPECT_EQ(readable("_Z4scanv@@LIB_1.2"), "scan()@@LIB_1.2");
  EXPECT_EQ(readable("_Z4scanv_[i]"), "scan()_[i]");
  EXPECT_EQ(readable("_Z4scanv (scan.cc:12)"), "scan() (scan.cc:12)");
}

TEST(Demangle, ReadsRustAndDropsItsHashes) {
  EXPECT_EQ(readable("_ZN3app5lower17hd74132f04f8455d9E"), "app::lower");
  EXPECT_EQ(readable("__ZN3app5lower17hd74132f04f8455d9E.llvm.4711"), "app::lower");
  EXPECT_EQ(readable("_RNvCs1234abcd_3app5lower"), "app::lower");
  EXPECT_EQ(readable("_RNvCs12FG34abcd_3app8FGabcd_e.llvm.1"), "app::FGabcd_e");
  EXPECT_EQ(readable("app::run::{{closure}}::hd74132f04f8455d9"), "app::run::{{closure}}");
  EXPECT_EQ(readable("_$LT$alloc..vec..Vec$LT$T$C$A$GT$$u20$as$u20$app..Sum$GT$::sum::hd74132f04f8455d9_[i]"),
            "<alloc::vec::Vec<T,A> as app::Sum>::sum_[i]");
  EXPECT_EQ(readable("app::run::_$u7b$$u7b$closure$u7d$$u7d$"), "app::run::{{closure}}");
}

TEST(Demangle, ReadsRustNamesInAnyScript) {
  EXPECT_EQ(readable("_ZN1m13gr$uf6$$udf$e17h5799b32f88307643E"), "m::größe");
  EXPECT_EQ(readable("m::gr$uf6$$udf$e"), "m::größe");
  EXPECT_EQ(readable("m::_$u89e3$$u6790$"), "m::解析");
  EXPECT_EQ(readable("App$ui$Panel::draw"), "(unchanged)");
}

TEST(Demangle, LeavesOtherNames) {
  for (const char* name : {"", "_", "_Z", "_R", "_Run", "_Zero", "main", "i", "__libc_start_main", "a::hash",
                           "main.(*T).Run", "App$Inner.lambda$run$0", "a::h0123456789abcdef_more", "_ZN3app"}) {
    EXPECT_EQ(readable(name), "(unchanged)") << name;
  }
}

TEST(Demangle, LeavesWhatWouldCostTooMuch) {
  // Each type is a pair of the one before it.
  std::string doubling = "1AIiiE";
  for (const char digit : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXY")) {
    doubling += std::string("S_IS") + digit + "_S" + digit + "_E";
  }
  for (const std::string& name :
       {"_Z1f" + doubling, "_Z1fDpFv" + doubling + "E", "_Z1f" + repeated("P", 8000) + "i",
        "_Z1f" + repeated("P", 1'000'000) + "i", "_ZN1Acv" + repeated("T_I", 60) + "i" + repeated("E", 61) + "v",
        "_RINvC1a1f" + repeated("S", 8000) + "uE", std::string("_RNvB_1a"), std::string("_RINvC1a1fFGzzzzzzzzzz_EuE"),
        std::string("_RNvMINvC1a1fFGzzzzzzzzzz_EuEu1g")}) {
    EXPECT_FALSE(demangle(name)) << name.substr(0, 60);
  }
}

TEST(Demangle, RenamesTheFramesOfAProfile) {
  const Profile profile = with_demangled_names(testing::profile_of({{"main;_Z1fv:3", 1}, {"main;_Z1gv k=v", 2}}));
  EXPECT_EQ(testing::stacks_of(profile), (testing::Stacks{{"main;f():3", 1}, {"main;g() k=v", 2}}));
  EXPECT_EQ(profile.tree.text(profile.tree.frame_of(profile.samples[0].node).system_name), "_Z1fv");
}

TEST(Demangle, AddsUpSamplesThatBecomeEqual) {
  ProfileBuilder builder;
  TreeBuilder& tree = builder.tree();
  builder.samples().add_column({"cpu", "count"});
  int64_t value = 1;
  for (const auto& [name, system_name] : {std::pair("_Z1fv", ""), {"f()", "_Z1fv"}, {"g", ""}, {"", "_Z1fv"}}) {
    const FrameId frame = tree.intern(Frame{.name = tree.intern(name), .system_name = tree.intern(system_name)});
    builder.samples().add(builder.samples().row({tree.child(kRoot, frame)}), 0, value *= 2);
  }
  const Profile profile = with_demangled_names(std::move(builder).finish());
  EXPECT_EQ(profile.samples.size(), 2);
  EXPECT_EQ(testing::stacks_of(profile), (testing::Stacks{{"f()", 22}, {"g", 8}}));
}

TEST(DisplayName, KeepsShortNames) {
  for (const char* name : {"std::vector<int, std::allocator<int> >::push_back(int const&)", "main.(*T[go.shape.int]).F",
                           "<T as app::Sum>::sum", "load (job.py:9)"}) {
    EXPECT_EQ(display_name(name), name);
  }
  EXPECT_EQ(display_name("std[e28293b1aa0f68bd]::rt::start"), "std::rt::start");
}

TEST(DisplayName, ShortensTheInnermostListsFirst) {
  const std::string big(100, 'x');
  EXPECT_EQ(display_name("Map<Key, Box<" + big + "> >::find(Key const&)"), "Map<Key, Box<...> >::find(Key const&)");
  EXPECT_EQ(display_name("Call<int (" + big + "), {lambda#2}>::run(" + big + ")"),
            "Call<int (...), {lambda#2}>::run(...)");
  EXPECT_EQ(display_name("Out<" + big + ">::operator<<(long)"), "Out<...>::operator<<(long)");
  EXPECT_EQ(display_name("(anonymous namespace)::P::operator->(" + big + ")"),
            "(anonymous namespace)::P::operator->(...)");
  EXPECT_EQ(display_name("app.(*Set[go.shape.struct { " + big + " <-chan int }]).Add"), "app.(*Set[...]).Add");
  EXPECT_EQ(display_name("<Map<" + big + "> as Iterator>::fold::<u8>"), "<Map<...> as Iterator>::fold::<u8>");
  EXPECT_EQ(display_name("f<" + big), "f<" + big);
  EXPECT_LE(display_name(repeated("a<", 100'000) + repeated(">", 100'000)).size(), 100);
}

TEST(DisplayName, CanLeaveOutAllArguments) {
  EXPECT_EQ(without_arguments("std::vector<int>::push_back(int&&)"), "std::vector::push_back");
  EXPECT_EQ(without_arguments("app::sort::<u8>"), "app::sort");
  EXPECT_EQ(without_arguments("app.(*Set[int]).Add"), "app.(*Set).Add");
}

}  // namespace
}  // namespace ingle
