ingle_folder(report USES analysis formats)
