ingle_folder(jobs USES query report)
