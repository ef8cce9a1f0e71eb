// The fields of google/pprof's profile.proto. A repeated number has two tags, packed and not.
#pragma once

#include "delta/wire.h"

namespace ingle::delta {

namespace profile_field {
inline constexpr Tag kSampleType = bytes_tag(1), kSample = bytes_tag(2), kMapping = bytes_tag(3),
                     kLocation = bytes_tag(4), kFunction = bytes_tag(5), kString = bytes_tag(6),
                     kDropFrames = number_tag(7), kKeepFrames = number_tag(8), kTime = number_tag(9),
                     kDuration = number_tag(10), kPeriodType = bytes_tag(11), kPeriod = number_tag(12),
                     kComment = number_tag(13), kComments = bytes_tag(13), kDefaultSampleType = number_tag(14),
                     kDocUrl = number_tag(15);
inline constexpr Schema kAll = {kSampleType, kSample,     kMapping, kLocation,         kFunction,   kString,
                                kDropFrames, kKeepFrames, kTime,    kDuration,         kPeriodType, kPeriod,
                                kComment,    kComments,   kDocUrl,  kDefaultSampleType};
}  // namespace profile_field

namespace value_type_field {
inline constexpr Tag kType = number_tag(1), kUnit = number_tag(2);
inline constexpr Schema kAll = {kType, kUnit};
}  // namespace value_type_field

namespace sample_field {
inline constexpr Tag kFrame = number_tag(1), kFrames = bytes_tag(1), kValue = number_tag(2), kValues = bytes_tag(2),
                     kLabel = bytes_tag(3);
inline constexpr Schema kAll = {kFrame, kFrames, kValue, kValues, kLabel};
}  // namespace sample_field

namespace label_field {
inline constexpr Tag kKey = number_tag(1), kText = number_tag(2), kNumber = number_tag(3), kUnit = number_tag(4);
inline constexpr Schema kAll = {kKey, kText, kNumber, kUnit};
}  // namespace label_field

namespace mapping_field {
inline constexpr Tag kId = number_tag(1), kStart = number_tag(2), kLimit = number_tag(3), kOffset = number_tag(4),
                     kFile = number_tag(5), kBuildId = number_tag(6), kHasFunctions = number_tag(7),
                     kHasFilenames = number_tag(8), kHasLineNumbers = number_tag(9), kHasInlineFrames = number_tag(10);
inline constexpr Schema kAll = {kId,      kStart,        kLimit,        kOffset,         kFile,
                                kBuildId, kHasFunctions, kHasFilenames, kHasLineNumbers, kHasInlineFrames};
}  // namespace mapping_field

namespace location_field {
inline constexpr Tag kId = number_tag(1), kMapping = number_tag(2), kAddress = number_tag(3), kLine = bytes_tag(4),
                     kFolded = number_tag(5);
inline constexpr Schema kAll = {kId, kMapping, kAddress, kLine, kFolded};
}  // namespace location_field

namespace line_field {
inline constexpr Tag kFunction = number_tag(1), kLine = number_tag(2), kColumn = number_tag(3);
inline constexpr Schema kAll = {kFunction, kLine, kColumn};
}  // namespace line_field

namespace function_field {
inline constexpr Tag kId = number_tag(1), kName = number_tag(2), kSystemName = number_tag(3), kFile = number_tag(4),
                     kStartLine = number_tag(5);
inline constexpr Schema kAll = {kId, kName, kSystemName, kFile, kStartLine};
}  // namespace function_field

}  // namespace ingle::delta
