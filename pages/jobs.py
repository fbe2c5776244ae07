from workbench.ui.live.jobs import show_jobs

show_jobs()
