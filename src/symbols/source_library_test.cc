#include "symbols/source_library.h"

#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

#include "base/files.h"
#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "base/text.h"
#include "symbols/program.h"

namespace ingle {
namespace {

using testing::must;

// Has the folder "shop", and beside it what must not be shown.
class SourceLibraryTest : public ::testing::Test, Clock {
 protected:
  void SetUp() override {
    add("shop/app/a.go", "disk");
    add("outside/secret.go", "secret");
    serve({root_ / "shop"});
  }

  Nanos now() const override { return now_; }
  void let_time_pass() { now_ += SourceLibrary::kFreshFor; }

  void serve(const SourceFolder& folder) { must(library_.configure({folder})); }

  void add_text(const std::string& path, const std::string& text) {
    must(make_folder(root_ / path.substr(0, path.rfind('/'))));
    must(write_file(root_ / path, text));
  }

  // A function whose body is `word`.
  void add(const std::string& path, const std::string& word) { add_text(path, "func f() {\n\t" + word + "\n}\n"); }

  void link(const std::string& path, const std::string& target) {
    ASSERT_EQ(symlink(target.c_str(), (root_ / path).c_str()), 0);
  }

  std::string git(std::vector<std::string> words, const std::string& folder = "shop") {
    words.insert(words.begin(), {"git", "-C", root_ / folder, "-c", "user.name=A", "-c", "user.email=a@shop.example"});
    return std::string(trim(must(run_program(words, kMiB, {"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"}))));
  }

  // Commits app/a.go with that word, tags it so, and gives the commit's id.
  std::string release(const std::string& tag) {
    git({"init", "-b", "trunk"});
    add("shop/app/a.go", tag);
    git({"add", "--all"});
    git({"commit", "-m", "Release"});
    git({"tag", "-a", "-m", "Release", tag});
    add("shop/app/a.go", "disk");
    return git({"rev-parse", "HEAD"});
  }

  FunctionSource find(const std::string& file, const Labels& labels = {}) {
    return library_.find(kDefaultTenant, {"main.f", file, 1, {2}}, labels);
  }

  // The word that is shown, with a "?" if it is in doubt.
  std::string word(const std::string& file, const Labels& labels = {}) {
    const FunctionSource source = find(file, labels);
    return source.text ? std::string(trim(source.text->line(2))) + (source.doubt.empty() ? "" : "?") : "";
  }

  std::string word_at(const std::string& label, const std::string& value) {
    return word("/ci/app/a.go", {{"service_name", "shop"}, {label, value}});
  }

  testing::TemporaryFolder root_;
  Nanos now_ = 0;
  SourceLibrary library_{*this};
};

TEST_F(SourceLibraryTest, ReachesNothingOutsideItsFolders) {
  add("shop/.hidden/secret.go", "secret");
  add("shop/.secret.go", "secret");
  add("shop/settings.yaml", "secret");
  add("shop/go.mod", "secret");
  add("shop/mirror/hooks/secret.py", "secret");
  git({"init", "--bare", "mirror"});
  link("shop/out", "../outside");
  link("shop/leak.go", root_ / "outside/secret.go");
  link("shop/unhidden.go", ".secret.go");
  link("shop/renamed.go", "settings.yaml");
  link("shop/module.go", "go.mod");
  ASSERT_EQ(mkfifo((root_ / "shop/pipe.go").c_str(), 0600), 0);
  const std::vector<std::string> names = {root_ / "outside/secret.go",
                                          "file://" + root_ / "outside/secret.go",
                                          root_ / "shop/../outside/secret.go",
                                          "../outside/secret.go",
                                          "..\\outside\\secret.go",
                                          "file:///%2e%2e/outside/secret.go",
                                          std::string("settings.yaml\0.go", 17),
                                          "out/secret.go",
                                          ".hidden/secret.go",
                                          ".secret.go",
                                          "settings.yaml",
                                          "go.mod",
                                          "mirror/hooks/secret.py",
                                          "leak.go",
                                          "unhidden.go",
                                          "renamed.go",
                                          "module.go",
                                          "pipe.go"};
  for (const std::string& name : names) {
    const FunctionSource source = find(name);
    EXPECT_FALSE(source.text) << name;
    EXPECT_EQ(join(source.searched, " ").find(root_.path()), std::string::npos) << name;
  }
  link("shop/alias.go", "app/a.go");
  EXPECT_EQ(word("alias.go"), "disk");
  EXPECT_EQ(find(root_ / "shop/app/a.go").path, "app/a.go");
}

TEST_F(SourceLibraryTest, KeepsTheSameRulesInGit) {
  add("shop/.hidden/secret.go", "secret");
  add("shop/settings.yaml", "secret");
  add("shop/top.go", "top");
  link("shop/leak.go", "../outside/secret.go");
  release("v1");
  for (const char* name : {".hidden/secret.go", "settings.yaml", "leak.go"})
    EXPECT_EQ(word(name, {{"commit", "v1"}}), "");
  EXPECT_EQ(word("top.go", {{"commit", "v1"}}), "top");
  serve({root_ / "shop/app"});
  EXPECT_EQ(word("../top.go", {{"commit", "v1"}}), "");
  EXPECT_EQ(word_at("commit", "v1"), "v1");
}

TEST_F(SourceLibraryTest, ShowsOneFunctionAtMost) {
  add_text("shop/b.go", "func f() {\n\tg(`\nSQL\n`)\n\th()\n}\n\nconst key = 1\n");
  EXPECT_EQ(library_.find(kDefaultTenant, {"main.f", "b.go", 1, {2, 5, 8}}).extent, (LineRange{1, 6}));
  add_text("shop/b.py", "@cached\ndef f():\n  g()\ndef h():\n  i()\n");
  EXPECT_EQ(library_.find(kDefaultTenant, {"f", "b.py", 1, {3, 5}}).extent, (LineRange{1, 3}));
  add_text("shop/b.c", "int g() {\n  h();\n}\nint f() {\n  g();\n}\nint key = 1;\n");
  EXPECT_EQ(library_.find(kDefaultTenant, {"f", "b.c", 0, {2, 5, 7}}).extent, (LineRange{4, 6}));
  add_text("shop/long.go", "func f() {\n" + join(std::vector<std::string>(3000, "\tg()"), "\n"));
  EXPECT_EQ(find("long.go").extent, (LineRange{1, 2000}));
}

TEST_F(SourceLibraryTest, KnowsTheSpellingsOfARevision) {
  const std::string id = release("v1.2.3");
  release("2.0");
  for (const std::string& value :
       std::vector<std::string>{"v1.2.3", "1.2.3", "refs/tags/v1.2.3", id, id.substr(0, 7), "sha-" + id.substr(0, 8),
                                "v1.0-4-g" + id.substr(0, 7), "v0.0.0-20260101000000-" + id.substr(0, 12)}) {
    EXPECT_EQ(word_at("git_commit", value), "v1.2.3") << value;
  }
  EXPECT_EQ(word_at("version", "v2.0"), "2.0");
  EXPECT_EQ(word_at("service_git_ref", "trunk"), "2.0");
  EXPECT_EQ(word_at("revision", id + "-dirty"), "v1.2.3?");
  EXPECT_EQ(find("app/a.go", {{"version", "1.2.3"}}).revision, "v1.2.3");
  EXPECT_EQ(word("app/a.go", {{"commit", id}, {"version", "2.0"}}), "v1.2.3");
}

TEST_F(SourceLibraryTest, TakesALabelForANameOnly) {
  release("v1");
  release("v2");
  for (const char* value : {"v2~1", "v2^", "HEAD", "HEAD:app", "v1:app", "trunk@{1}", ":/Release", "v1..v2", "v*",
                            "--all", "-h", "@", "v1 v2", "v1\n", "../HEAD", "refs/tags/", "v9"}) {
    EXPECT_EQ(word_at("commit", value), "disk?") << value;
  }
  EXPECT_EQ(find("app/a.go", {{"commit", "v9"}}).doubt,
            "the repository has no revision \"v9\", so this is its working tree");
  EXPECT_EQ(word_at("version", "v9"), "disk");
}

TEST_F(SourceLibraryTest, FollowsItsSettings) {
  release("shop/release-7");
  serve({root_ / "shop", must(Pattern::compile("sh.p")), "build", "{service_name}/release-{build}"});
  EXPECT_EQ(word_at("build", "7"), "shop/release-7");
  EXPECT_EQ(word_at("commit", "trunk"), "disk");
  EXPECT_EQ(word("app/a.go", {{"service_name", "shopping"}}), "");
  EXPECT_EQ(library_.revision_labels(kDefaultTenant, "shop")[0], "build");
  EXPECT_EQ(library_.revision_labels(kDefaultTenant, "shopping")[0], "service_git_ref");
  EXPECT_TRUE(testing::fails_with(library_.configure({{root_ / "none"}}), "no source folder"));
  EXPECT_EQ(word_at("build", "7"), "shop/release-7");
}

TEST_F(SourceLibraryTest, ReadsABareRepository) {
  release("v1");
  release("v2");
  git({"clone", "--bare", ".", "../shop.git"});
  add("shop.git/hooks/secret.py", "secret");
  add("copy/app/a.go", "copy");
  must(library_.configure({{root_ / "copy"}, {root_ / "shop.git"}}));
  EXPECT_EQ(word_at("version", "v1"), "v1");
  serve({root_ / "shop.git"});
  EXPECT_EQ(word_at("commit", "v9"), "v2?");
  EXPECT_EQ(word("hooks/secret.py"), "");
  git({"symbolic-ref", "HEAD", "refs/heads/unborn"}, "shop.git");
  let_time_pass();
  EXPECT_EQ(find("app/a.go").revision, "trunk");
}

TEST_F(SourceLibraryTest, NoticesChanges) {
  EXPECT_EQ(word("/ci/new/b.go") + word_at("version", "v1"), "disk");
  add("shop/app/a.go", "edited");
  EXPECT_EQ(word("app/a.go"), "edited");
  add("shop/deep/new/b.go", "new");
  release("v1");
  let_time_pass();
  EXPECT_EQ(word("/ci/new/b.go"), "new");
  EXPECT_EQ(word_at("version", "trunk"), "v1");
  release("v2");
  EXPECT_EQ(word_at("version", "trunk"), "v1");
  let_time_pass();
  EXPECT_EQ(word_at("version", "trunk"), "v2");
}

TEST_F(SourceLibraryTest, FindsLibrariesOnlyInItsFolders) {
  const FunctionClues module{"c.com/Big.f", "c.com/Big@v1.0.0/x.go", 1, {2}};
  add("cache/c.com/!big@v1.0.0/x.go", "big");
  EXPECT_FALSE(library_.find(kDefaultTenant, module).text);
  serve({root_ / "cache"});
  EXPECT_EQ(library_.find(kDefaultTenant, module).path, "c.com/!big@v1.0.0/x.go");
}

TEST_F(SourceLibraryTest, ServesSeveralThreads) {
  release("v1");
  release("v2");
  std::vector<std::jthread> threads;
  for (const char* tag : {"v1", "v2", "v1", "v2"}) {
    threads.emplace_back([this, tag] {
      for (int i = 0; i < 200; ++i) EXPECT_EQ(word_at("version", tag), tag);
    });
  }
}

}  // namespace
}  // namespace ingle
