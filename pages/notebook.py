from workbench.ui.notebook import show_notebook

show_notebook()
