#include "cluster/share_plan.h"

#include <algorithm>
#include <random>
#include <set>

#include "base/testing/results.h"

namespace ingle::cluster {
namespace {

using testing::must;

TargetKeys some_keys(size_t count, std::mt19937_64& random) {
  std::set<TargetKey> keys;
  while (keys.size() < count) keys.insert(random());
  return {keys.begin(), keys.end()};
}

std::map<TargetKey, int64_t> homes_in(const Shares& shares) {
  std::map<TargetKey, int64_t> homes;
  for (const auto& [node, keys] : shares) {
    for (const TargetKey key : keys) EXPECT_TRUE(homes.emplace(key, node).second) << "two nodes have " << key;
  }
  return homes;
}

size_t moves_between(const Shares& before, const Shares& after) {
  const auto old = homes_in(before);
  size_t moves = 0;
  for (const auto& [key, node] : homes_in(after)) moves += old.contains(key) && old.at(key) != node ? 1 : 0;
  return moves;
}

TEST(SharePlan, OnlyTheTargetsOfANodeThatComesOrGoesMove) {
  std::mt19937_64 random(1);
  for (const size_t count : {0, 1, 2, 5, 12, 1000}) {
    const TargetKeys keys = some_keys(count, random);
    Shares offers = {{1, keys}};
    Shares shares = share_out(offers, {});
    for (int step = 0; step < 40; ++step) {
      const auto node = static_cast<int64_t>(2 + random() % 7);
      const bool joins = offers.erase(node) == 0;
      if (joins) offers[node] = keys;
      Shares next = share_out(offers, shares);
      EXPECT_EQ(moves_between(shares, next), (joins ? next : shares)[node].size());
      EXPECT_EQ(homes_in(next).size(), count);
      for (const auto& offer : offers) EXPECT_LE(next[offer.first].size() - count / offers.size(), 1U);
      shares = next;
    }
  }
}

TEST(SharePlan, ATargetGoesToOneOfTheLeastLoadedNodesThatOfferIt) {
  std::mt19937_64 random(2);
  const TargetKeys keys = some_keys(60, random);
  Shares shares;
  for (int round = 0; round < 100; ++round) {
    Shares offers;
    std::set<TargetKey> offered;
    for (int64_t node = 1; node <= 5; ++node) {
      const uint64_t eagerness = random() % 5;
      for (const TargetKey key : keys) {
        if (random() % 4 < eagerness) offers[node].push_back(*offered.insert(key).first);
      }
    }
    shares = share_out(offers, shares);
    EXPECT_EQ(moves_between(shares, share_out(offers, shares)), 0U);
    EXPECT_EQ(must(decode_shares(encode_shares(shares))), shares);
    const auto homes = homes_in(shares);
    ASSERT_EQ(homes.size(), offered.size());
    for (const auto& [key, home] : homes)
      EXPECT_TRUE(std::binary_search(offers[home].begin(), offers[home].end(), key));
    for (const auto& [node, offer] : offers) {
      for (const TargetKey key : offer) EXPECT_LE(shares[homes.at(key)].size(), shares[node].size() + 1);
    }
  }
}

}  // namespace
}  // namespace ingle::cluster
