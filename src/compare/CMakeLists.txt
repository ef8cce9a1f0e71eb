ingle_folder(compare USES analysis)
